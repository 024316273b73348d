import { bookRows, MILLIS, SECONDS, type WireShape } from "./shape.js";

const frame = (type: string, body: string, envelope = '"sid":1'): string =>
  `{"type":"${type}",${envelope},"msg":{"market_ticker":"RAIN-26",${body}}}`;
const ticker = (body: string): string => frame("ticker", `${body},"ts":${SECONDS}`);
const timed = (times: string): string => frame("ticker", `"yes_bid":40,${times}`);

const AT = { instrument: "RAIN-26", ts_event: "00:05:00" };
const LIVE = { ...AT, is_snapshot: false };
const SNAPSHOT = { instrument: "RAIN-26", is_snapshot: true };
const rest = (id: string, second: number): string =>
  `{"trade_id":"${id}","ticker":"RAIN-26","yes_price":17,"no_price":83,"count":3,"taker_side":"no","created_time":"2026-07-01T00:05:0${second}.18002Z"}`;
const restRow = (id: string, second: number) => ({
  ...LIVE,
  ts_event: `00:05:0${second}.18002`,
  price: "0.17",
  size: "3",
  side: "sell",
  trade_id: id,
});
const MARKET_BODY = `{"market_ticker":"RAIN-26","event_type":"created","open_ts":${SECONDS},"close_ts":${SECONDS + 60},"additional_metadata":{"title":"Rain in \\"Oslo\\"?","floor_strike":12.50}}`;
const EVENT_BODY = '{"event_ticker":"RAIN","series_ticker":"WEATHER","title":"Rain"}';

const ENDED = { ts_event: "00:05:00", settled_ts: "00:05:00" };

export const KALSHI: WireShape[] = [
  {
    name: "a ticker in cents",
    line: ticker('"price":41,"yes_bid":40,"yes_ask":43,"volume":900,"open_interest":70,"dollar_volume":4,"Clock":6598'),
    quotes: [
      {
        ...AT,
        bid_price: "0.4",
        ask_price: "0.43",
        last_price: "0.41",
        volume: 900,
        open_interest: 70,
        exchange_clock: 6598,
      },
    ],
  },
  {
    name: "a ticker in both forms, where the strings are finer",
    line: ticker(
      '"price":41,"yes_bid":40,"yes_ask":43,"price_dollars":"0.4150","yes_bid_dollars":"0.4010","yes_ask_dollars":"0.4290"',
    ),
    quotes: [{ ...AT, bid_price: "0.401", ask_price: "0.429", last_price: "0.415" }],
  },
  {
    name: "a ticker in strings alone, with no last price",
    line: ticker(
      '"price_dollars":"","yes_bid_dollars":"0.0010","yes_ask_dollars":"0.9990","yes_bid_size_fp":"12.25","yes_ask_size_fp":"0.01","volume_fp":"10.50","open_interest_fp":"3.00"',
    ),
    quotes: [
      {
        ...AT,
        bid_price: "0.001",
        bid_size: "12.25",
        ask_price: "0.999",
        ask_size: "0.01",
        volume: 10.5,
        open_interest: 3,
      },
    ],
  },
  {
    name: "empty sides, and no trade yet",
    line: ticker(
      '"price_dollars":"0.0000","yes_bid_dollars":"0.0000","yes_ask_dollars":"1.0000","yes_bid_size_fp":"0.00","yes_ask_size_fp":"0.00"',
    ),
    quotes: [AT],
  },
  {
    name: "an empty ask of 100 cents",
    line: ticker('"yes_bid":1,"yes_ask":100'),
    quotes: [{ ...AT, bid_price: "0.01" }],
  },
  { name: "an empty ask of 0", line: ticker('"yes_bid":99,"yes_ask":0'), quotes: [{ ...AT, bid_price: "0.99" }] },
  ...[
    ["ts as text", '"ts":"2026-07-01T00:05:00.1Z"', "00:05:00.1"],
    ["ts_ms over ts", `"ts":${SECONDS},"ts_ms":${MILLIS + 123}`, "00:05:00.123"],
    [
      "time over ts_ms",
      `"ts":${SECONDS},"ts_ms":${MILLIS + 123},"time":"2026-07-01T00:05:00.123456Z"`,
      "00:05:00.123456",
    ],
    ["ts_ms over a coarser time", `"time":"2026-07-01T00:05:00Z","ts_ms":${MILLIS + 7}`, "00:05:00.007"],
    [
      "ts_ms over two coarser texts",
      `"time":"2026-07-01T00:05:00Z","ts":"2026-07-01T00:05:00Z","ts_ms":${MILLIS + 7}`,
      "00:05:00.007",
    ],
  ].map(([name, times, ts_event]) => ({ name, line: timed(times), quotes: [{ ...AT, ts_event, bid_price: "0.4" }] })),
  {
    name: "a trade in cents",
    line: frame(
      "trade",
      `"trade_id":"a","yes_price":17,"no_price":83,"count":130,"taker_side":"no","ts":${SECONDS}`,
      '"sid":2,"seq":5,"_shard_id":3',
    ),
    trades: [{ ...LIVE, price: "0.17", size: "130", side: "sell", trade_id: "a", exchange_seq: 5 }],
  },
  {
    name: "an old trade, with price and side",
    line: frame("trade", `"trade_id":"b","price":9,"count":1,"side":"yes","ts":${SECONDS}`),
    trades: [{ ...LIVE, price: "0.09", size: "1", side: "buy", trade_id: "b" }],
  },
  {
    name: "a late-2026 trade",
    line: frame(
      "trade",
      `"trade_id":"c","yes_price_dollars":"0.1720","no_price_dollars":"0.8280","count_fp":"2.37","taker_side":"yes","taker_outcome_side":"yes","taker_book_side":"bid","is_block_trade":false,"ts":${SECONDS}`,
      `"sid":2,"seq":6,"sending_ts_ms":${MILLIS}`,
    ),
    trades: [{ ...LIVE, price: "0.172", size: "2.37", side: "buy", trade_id: "c", exchange_seq: 6 }],
  },
  { name: "a REST trade", line: rest("d", 0), trades: [restRow("d", 0)] },
  {
    name: "a REST page",
    line: `{"trades":[${rest("f", 2)},${rest("e", 1)}],"cursor":"next"}`,
    trades: [restRow("f", 2), restRow("e", 1)],
  },
  {
    name: "a book in strings, where a NO bid is a YES ask",
    line: frame(
      "orderbook_snapshot",
      '"yes_dollars_fp":[["0.0100","5.00"],["0.4050","7.50"]],"no_dollars_fp":[["0.5730","2.00"]]',
      '"sid":3,"seq":1',
    ),
    book: bookRows(
      { ...SNAPSHOT, exchange_seq: 1 },
      ["bid", "0.01", "5"],
      ["bid", "0.405", "7.5"],
      ["ask", "0.427", "2"],
    ),
  },
  {
    name: "a book in cents",
    line: frame("orderbook_snapshot", '"yes":[[40,5]],"no":[[57,2]]'),
    book: bookRows(SNAPSHOT, ["bid", "0.4", "5"], ["ask", "0.43", "2"]),
  },
  {
    name: "a book in dollars, with one side",
    line: frame("orderbook_snapshot", '"no":[[57,2]],"no_dollars":[["0.571",2]]'),
    book: bookRows(SNAPSHOT, ["ask", "0.429", "2"]),
  },
  { name: "a book with neither side", line: frame("orderbook_snapshot", '"market_id":"m"'), book: bookRows(SNAPSHOT) },
  {
    name: "a NO delta in strings",
    line: frame(
      "orderbook_delta",
      '"price_dollars":"0.5730","delta_fp":"-1.25","side":"no","ts":"2026-07-01T00:05:00Z"',
      '"sid":3,"seq":2',
    ),
    book: [{ ...LIVE, action: "add", side: "ask", price: "0.427", size: "-1.25", exchange_seq: 2 }],
  },
  {
    name: "a YES delta in cents, with no time",
    line: frame("orderbook_delta", '"price":40,"delta":3,"side":"yes"'),
    book: [{ ...LIVE, ts_event: null, action: "add", side: "bid", price: "0.4", size: "3" }],
  },
  {
    name: "a market's lifecycle",
    line: `{"type":"market_lifecycle_v2","sid":4,"msg":${MARKET_BODY}}`,
    lifecycle: [
      {
        instrument: "RAIN-26",
        event: "created",
        title: 'Rain in "Oslo"?',
        open_ts: "00:05:00",
        close_ts: "00:06:00",
        details: MARKET_BODY,
      },
    ],
  },
  {
    name: "an event's lifecycle",
    line: `{"type":"event_lifecycle","sid":4,"msg":${EVENT_BODY}}`,
    lifecycle: [
      { instrument: "RAIN", market: "WEATHER", event: "event_lifecycle", title: "Rain", details: EVENT_BODY },
    ],
  },
  ...(
    [
      [
        "determined",
        `"result":"scalar","determination_ts":${SECONDS},"settlement_value":"0.2500"`,
        { ...ENDED, settlement_value: "0.25" },
      ],
      ["determined", `"result":"yes","determination_ts":${SECONDS}`, { ...ENDED, settlement_value: "1" }],
      ["settled", `"settled_ts":${SECONDS}`, ENDED],
      ["metadata_updated", '"yes_sub_title":"Over 3 mm"', { outcome: "Over 3 mm" }],
      [
        "price_level_structure_updated",
        '"price_ranges":[{"start":"0","end":"0.1","step":"0.0010"},{"step":"0.01"}]',
        { tick_size: "0.001" },
      ],
      ["price_level_structure_updated", '"price_ranges":[]', {}],
    ] as const
  ).map(([event, rest, facts]) => {
    const details = `{"market_ticker":"RAIN-26","event_type":"${event}",${rest}}`;
    const line = `{"type":"multivariate_market_lifecycle","sid":4,"msg":${details}}`;
    return { name: `${event} with ${rest}`, line, lifecycle: [{ instrument: "RAIN-26", event, ...facts, details }] };
  }),
  {
    name: "a block trade",
    line: frame(
      "trade",
      `"trade_id":"b1","yes_price_dollars":"0.3","count_fp":"900.00","taker_side":"yes","is_block_trade":true,"ts":${SECONDS}`,
    ),
    trades: [
      {
        instrument: "RAIN-26",
        ts_event: "00:05:00",
        price: "0.3",
        size: "900",
        side: "buy",
        trade_id: "b1",
        is_snapshot: false,
        trade_type: "block",
      },
    ],
  },
  {
    name: "a change of fees",
    line: '{"type":"event_fee_update","sid":4,"seq":9,"msg":{"event_ticker":"RAIN"}}',
    class: "other",
  },
  { name: "subscribed", line: '{"id":1,"type":"subscribed","msg":{"channel":"ticker","sid":1}}', class: "control" },
  { name: "unsubscribed", line: '{"id":2,"sid":1,"type":"unsubscribed"}', class: "control" },
  { name: "ok", line: '{"id":3,"sid":3,"seq":3,"type":"ok","msg":{"market_tickers":["RAIN-26"]}}', class: "control" },
  { name: "error", line: '{"id":4,"type":"error","msg":{"code":6,"msg":"Already subscribed"}}', class: "control" },
  {
    name: "dollars under a key for cents",
    line: ticker('"price":"64000.5"'),
    class: "invalid",
    excluded: [/price is mistyped/],
  },
  { name: "a ticker with no price", line: ticker('"volume":1'), class: "invalid", excluded: [/is missing/] },
  { name: "a type with no declaration", line: frame("rumour", '"count":1'), class: "unknown", excluded: [/"rumour"/] },
];
