import { bookRows, MILLIS, type WireShape } from "./shape.js";

const frame = (stream: string, data: string): string => `{"stream":"etheur@${stream}","data":{${data}}}`;
const trade = (id: number, rest: string, size = '"0.50000000"'): string =>
  frame(
    "trade",
    `"e":"trade","E":${MILLIS + 3},"s":"ETHEUR","t":${id},"p":"2100.10000000","q":${size},"T":${MILLIS},${rest}`,
  );
const depth = (first: number, last: number, sides: string): string =>
  frame("depth@100ms", `"e":"depthUpdate","E":${MILLIS},"s":"ETHEUR","U":${first},"u":${last},${sides}`);

const AT = { instrument: "ETHEUR", ts_event: "00:05:00", is_snapshot: false };
const row = (id: number, side: string) => ({
  ...AT,
  price: "2100.1",
  size: "0.5",
  side,
  trade_id: `${id}`,
  exchange_seq: id,
});

export const BINANCE: WireShape[] = [
  { name: "a trade whose buyer was the maker", line: trade(1, '"m":true,"M":true'), trades: [row(1, "sell")] },
  {
    name: "an older trade, with order ids",
    line: trade(2, '"b":71,"a":72,"m":false,"M":true'),
    trades: [row(2, "buy")],
  },
  { name: "a trade sent again", line: trade(2, '"m":false'), class: "duplicate", excluded: [/came earlier/] },
  {
    name: "a size that is not text",
    line: trade(3, '"m":false', "0.5"),
    class: "invalid",
    excluded: [/q is mistyped/],
  },
  {
    name: "a bookTicker, which has no type and no time",
    line: frame(
      "bookTicker",
      '"u":40,"s":"ETHEUR","b":"2100.10000000","B":"1.50000000","a":"2100.20000000","A":"0.00000001"',
    ),
    quotes: [
      { instrument: "ETHEUR", bid_price: "2100.1", bid_size: "1.5", ask_price: "2100.2", ask_size: "0.00000001" },
    ],
  },
  {
    name: "a bookTicker with an empty side",
    line: frame(
      "bookTicker",
      '"u":47,"s":"ETHEUR","b":"0.00000000","B":"0.00000000","a":"3.00000000","A":"4.00000000"',
    ),
    quotes: [{ instrument: "ETHEUR", ask_price: "3", ask_size: "4" }],
  },
  {
    name: "a depth update",
    line: depth(
      41,
      47,
      '"b":[["2100.10000000","0.00000000"],["2099.00000000","7.25000000"]],"a":[["2100.20000000","1.00000000"]]',
    ),
    book: bookRows(
      { ...AT, exchange_seq: 47 },
      ["bid", "2100.1", "0"],
      ["bid", "2099", "7.25"],
      ["ask", "2100.2", "1"],
    ),
  },
  { name: "a depth update with no levels", line: depth(48, 48, '"b":[],"a":[]') },
  { name: "an answer to subscribe", line: '{"result":null,"id":1}', class: "control" },
  { name: "a list of subscriptions", line: '{"result":["etheur@trade"],"id":2}', class: "control" },
  { name: "a refused request", line: '{"code":2,"msg":"Invalid request"}', class: "control" },
  {
    name: "notice of a shutdown",
    line: `{"stream":"!serverShutdown","data":{"e":"serverShutdown","E":${MILLIS}}}`,
    class: "control",
  },
  {
    name: "a trade on the plain socket, in microseconds",
    line: `{"e":"trade","E":${MILLIS}124,"s":"ETHEUR","t":4,"p":"2100.1","q":"0.5","T":${MILLIS}123,"m":false,"M":true}`,
    trades: [{ ...row(4, "buy"), ts_event: "00:05:00.000123" }],
  },
  {
    name: "an aggregate trade",
    line: frame(
      "aggTrade",
      `"e":"aggTrade","E":${MILLIS},"s":"SOLEUR","a":4,"p":"2100.1","q":"0.5","f":8,"l":9,"T":${MILLIS},"m":true,"M":true`,
    ),
    trades: [{ ...row(4, "sell"), instrument: "SOLEUR" }],
  },
  {
    name: "a block trade, with the id of a plain one",
    line: frame(
      "blockTrade",
      `"e":"blockTrade","E":${MILLIS},"s":"ETHEUR","t":1,"p":"2100.1","q":"0.5","T":${MILLIS},"m":true`,
    ),
    trades: [{ ...row(1, "sell"), exchange_seq: null, trade_type: "block" }],
  },
  {
    name: "partial depth, whose symbol is in its stream",
    line: '{"stream":"soleur@depth5@100ms","data":{"lastUpdateId":60,"bids":[["9.5","1"]],"asks":[["9.6","2"]]}}',
    book: bookRows(
      { instrument: "SOLEUR", is_snapshot: true, exchange_seq: 60 },
      ["bid", "9.5", "1"],
      ["ask", "9.6", "2"],
    ),
  },
  { name: "a candle", line: frame("kline_1m", '"e":"kline","s":"ETHEUR","k":{"o":"1"}'), class: "other" },
  {
    name: "every market's statistics",
    line: '{"stream":"!ticker_1h@arr","data":[{"e":"1hTicker","s":"ETHEUR"}]}',
    class: "other",
  },
  {
    name: "the same on the plain socket",
    line: '[{"e":"24hrMiniTicker","s":"A"},{"e":"24hrMiniTicker","s":"B"}]',
    class: "other",
  },
  {
    name: "a stream with no declaration",
    line: frame("rumour", '"e":"rumour","s":"ETHEUR"'),
    class: "unknown",
    excluded: [/"rumour"/],
  },
];
