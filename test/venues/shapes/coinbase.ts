import { bookRows, type WireShape } from "./shape.js";

const frame = (channel: string, number: number, ...events: string[]): string =>
  `{"channel":"${channel}","client_id":"","timestamp":"2026-07-01T00:05:00.250000999Z","sequence_num":${number},"events":[${events.map((event) => `{${event}}`)}]}`;
const trade = (id: number, side: string, price = "2100.1"): string =>
  `{"product_id":"ETH-USD","trade_id":"${id}","price":"${price}","size":"0.5","time":"2026-07-01T00:05:00Z","side":"${side}"}`;
const level = (side: string, price: string, size: string): string =>
  `{"side":"${side}","event_time":"2026-07-01T00:05:00Z","price_level":"${price}","new_quantity":"${size}"}`;
const book = (type: string, product: string, ...levels: string[]): string =>
  `"type":"${type}","product_id":"${product}","updates":[${levels}]`;
const PRODUCT = '{"id":"ETH-USD","quote_increment":"0.01","display_name":"ETH/USD","status":"online"}';

const AT = { instrument: "ETH-USD", ts_event: "00:05:00" };
const SENT = { ...AT, ts_event: "00:05:00.25" };
const row = (id: number, side: string, exchange_seq: number, is_snapshot = false) => ({
  ...AT,
  price: "2100.1",
  size: "0.5",
  side,
  trade_id: `${id}`,
  exchange_seq,
  is_snapshot,
});

export const COINBASE: WireShape[] = [
  {
    name: "trades, newest first and with the maker's side",
    line: frame("market_trades", 0, `"type":"update","trades":[${trade(8, "BUY")},${trade(7, "SELL")}]`),
    trades: [row(7, "buy", 0), row(8, "sell", 0)],
  },
  {
    name: "a replay and a live trade in one frame",
    line: frame(
      "market_trades",
      1,
      `"type":"snapshot","trades":[${trade(6, "BUY")}]`,
      `"type":"update","trades":[${trade(9, "BUY")}]`,
    ),
    trades: [row(6, "sell", 1, true), row(9, "sell", 1)],
  },
  {
    name: "a bad trade beside a good one",
    line: frame("market_trades", 2, `"type":"update","trades":[${trade(11, "BUY", "dear")},${trade(10, "BUY")}]`),
    class: "invalid",
    trades: [row(10, "sell", 2)],
    excluded: [/events\[\]\.trades\[\]\.price is mistyped/],
  },
  {
    name: "a book with its sides mixed",
    line: frame("l2_data", 3, book("snapshot", "ETH-USD", level("offer", "2100.2", "2"), level("bid", "2100.1", "1"))),
    book: bookRows({ ...AT, exchange_seq: 3, is_snapshot: true }, ["bid", "2100.1", "1"], ["ask", "2100.2", "2"]),
  },
  {
    name: "a change, and an empty book at the frame's own time",
    line: frame("l2_data", 4, book("update", "ETH-USD", level("offer", "2100.2", "0")), book("snapshot", "SOL-USD")),
    book: [
      ...bookRows({ ...AT, exchange_seq: 4, is_snapshot: false }, ["ask", "2100.2", "0"]),
      ...bookRows({ ...SENT, instrument: "SOL-USD", exchange_seq: 4, is_snapshot: true }),
    ],
  },
  {
    name: "a ticker, without its nanoseconds",
    line: frame(
      "ticker",
      5,
      '"type":"update","tickers":[{"type":"ticker","product_id":"ETH-USD","price":"2100.1","low_52_w":"9","best_bid":"2100.1","best_bid_quantity":"1","best_ask":"","best_ask_quantity":""}]',
    ),
    quotes: [{ ...SENT, bid_price: "2100.1", bid_size: "1", last_price: "2100.1" }],
  },
  {
    name: "a product's status",
    line: frame("status", 6, `"type":"snapshot","products":[${PRODUCT}]`),
    lifecycle: [{ ...SENT, event: "status", title: "ETH/USD", tick_size: "0.01", details: PRODUCT }],
  },
  { name: "candles", line: frame("candles", 7, '"type":"update","candles":[]'), class: "other" },
  { name: "a heartbeat", line: frame("heartbeats", 8, '"heartbeat_counter":1'), class: "control" },
  { name: "an error", line: '{"type":"error","message":"failed to subscribe"}', class: "control" },
  { name: "a channel with no declaration", line: frame("rumour", 9), class: "unknown", excluded: [/"rumour"/] },
];
