import { expect, test } from "vitest";
import { LineDecoder } from "../../shared/input/decode/line-decoder.js";
import { PADDING } from "../../shared/input/json/tokens.js";
import { ssmd } from "../../shared/input/recorders/ssmd/index.js";
import { bybit } from "../../shared/venues/bybit/index.js";
import { DAY_START } from "../support/dataset.js";
import { judgeLines, resultOf } from "../support/judge.js";

const futures = (pu: number, u: number) => ({
  e: "depthUpdate",
  E: DAY_START,
  T: DAY_START,
  s: "A",
  U: u - 2,
  u,
  pu,
  b: [],
  a: [],
});
const coinbase = (channel: string, sequence_num: number, ...events: object[]) => ({
  channel,
  timestamp: "2026-07-01T00:00:00Z",
  sequence_num,
  events,
});
const trades = (...ids: number[]) => ({
  type: "update",
  trades: ids.map((id) => ({
    product_id: "A",
    trade_id: `${id}`,
    price: "1",
    size: "1",
    time: "2026-07-01T00:00:00Z",
  })),
});
const change = (epoch: string, ...numbers: number[]) => ({
  event_type: "price_change",
  market: "0x1",
  timestamp: `${DAY_START}`,
  price_changes: numbers.map((seq, at) => ({
    asset_id: "1",
    price: `0.${at + 1}`,
    size: `${seq}`,
    side: "BUY",
    epoch,
    seq,
  })),
});

test.each([
  ["binance-futures", "ids that skip and chain", [futures(1, 10), futures(10, 50)], 0],
  ["binance-futures", "a broken chain", [futures(1, 10), futures(50, 90)], 1],
  [
    "coinbase",
    "one number a frame, of any kind",
    [
      coinbase("market_trades", 1, trades(2, 1)),
      coinbase("heartbeats", 2),
      coinbase("market_trades", 3),
      coinbase("candles", 4),
    ],
    0,
  ],
  ["coinbase", "a lost frame", [coinbase("market_trades", 1, trades(1)), coinbase("heartbeats", 3)], 1],
  [
    "polymarket",
    "levels that share a number, and a new epoch",
    [change("a", 1, 1), change("a", 2, 3), change("b", 70), change("b", 71)],
    0,
  ],
  ["polymarket", "numbers with no epoch", [change("a", 1), change("", 5), change("", 9), change("a", 2)], 0],
  ["polymarket", "a lost change", [change("a", 1), change("a", 3)], 1],
])("%s: %s", async (feed, _name, lines, gaps) => {
  expect(resultOf(await judgeLines(feed, lines), "exchange_seq_gaps").metrics).toMatchObject({ gaps, restarts: 0 });
});

test("a thousand topics share one layout", () => {
  const line = (s: string) =>
    JSON.stringify({
      topic: `orderbook.50.${s}`,
      type: "delta",
      ts: DAY_START,
      data: { s, b: [["1", "1"]], a: [], u: 1 },
    });
  const text = Buffer.from(Array.from({ length: 1000 }, (_, at) => `${line(`S${at}`)}\n`).join(""));
  const decoder = new LineDecoder(bybit, ssmd);
  const { batch } = decoder.decode(Buffer.concat([text, Buffer.alloc(PADDING)]), text.length);
  expect([batch.tables.book.length, decoder.isCluttered]).toEqual([1000, false]);
});

test("a new Coinbase connection that begins as the last one did is no duplicate", async () => {
  const again = { ...coinbase("subscriptions", 0), timestamp: "2026-07-01T00:00:09Z" };
  const { lines } = await judgeLines("coinbase", [coinbase("subscriptions", 0), coinbase("heartbeats", 1), again]);
  expect(lines).toMatchObject({ control: 3, duplicate: 0 });
});
