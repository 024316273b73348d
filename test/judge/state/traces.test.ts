import { expect, it } from "vitest";
import { convertDay } from "../../../bench/parquet/convert.js";
import { judgeDays } from "../../../shared/platform/judge-paths.js";
import { Workers } from "../../../shared/platform/threads/workers.js";
import { archive, byDay } from "../../../shared/sample/archive.js";
import { sampleDay } from "../../sample/day.js";
import { DATE, NOW } from "../../support/dataset.js";
import { query } from "../../support/duckdb.js";
import { tempFolder } from "../../support/folder.js";
import { configOf, resultOf } from "../../support/judge.js";
import { at, avoided, connection, recordDay, snapshotOf, type Timed, times, updateOf } from "./support.js";

async function incidentsOf(feed: string, frames: Timed[], days = 1) {
  const root = tempFolder();
  const folders = times(days, (day) => recordDay(root, day, frames, feed).folder);
  const reports = await judgeDays(folders, { config: await configOf(), workers: new Workers(0), now: new Date(NOW) });
  return reports.flatMap(({ incidents }) => incidents);
}

const ASSET = { asset_id: "1", market: "0x1" };
const polymarket = (minute: number, fields: object): Timed => [
  minute,
  { ...ASSET, timestamp: `${at(minute)}`, ...fields },
];
const book = (minute: number) =>
  polymarket(minute, {
    event_type: "book",
    bids: [{ price: "0.4", size: `${minute + 1}` }],
    asks: [{ price: "0.5", size: "5" }],
  });
const change = (minute: number) =>
  polymarket(minute, { event_type: "price_change", changes: [{ price: "0.3", side: "BUY", size: `${minute}` }] });
const CHANGES = [book(0), book(300), book(900), book(2000), ...times(2880, (n) => change(n + 0.5))];

it("distrusts a book with no numbers from an old update that comes again, until its next snapshot", async () => {
  const minutes = [590, 605, 899, 901];
  expect(avoided(await incidentsOf("polymarket", CHANGES), "1", minutes)).toEqual([]);
  const incidents = await incidentsOf("polymarket", [...CHANGES, [600, change(597.5)[1]]]);
  expect(avoided(incidents, "1", minutes)).toEqual([605, 899]);
});

it("does so across midnight", async () => {
  const incidents = await incidentsOf("polymarket", [...CHANGES, [1440, change(1437.5)[1]]], 2);
  expect(avoided(incidents, "1", [1430, 1450, 1999, 2001])).toEqual([1450, 1999]);
});

it("distrusts a whole book that comes after a newer one, until the next", async () => {
  const level = (px: string, sz: number) => [{ px, sz: `${sz}`, n: 1 }];
  const books = times(
    1440,
    (n): Timed => [
      n,
      { channel: "l2Book", data: { coin: "BTC", time: at(n), levels: [level("100", n + 1), level("101", 1)] } },
    ],
  );
  const incidents = await incidentsOf("hyperliquid", [...books, [600.2, books[595][1]]]);
  expect(avoided(incidents, "BTC", [590, 600.5, 601.5])).toEqual([600.5]);
});

const QUIET = "PF_ETHUSD";
const quiet = [snapshotOf(0, 1, QUIET), updateOf(10, 2, 140, QUIET)];
const TRACES = {
  "a reconnect": [...connection(1), ...quiet, [600, { event: "info", version: 1 }]],
  "a silence": [...connection(1), ...quiet].filter(([minute]) => minute < 600 || minute > 730),
} as Record<string, Timed[]>;

it.each(Object.keys(TRACES))("distrusts a numbered book after %s, unless its next number clears it", async (trace) => {
  const after = async (...more: Timed[]) =>
    avoided(await incidentsOf("kraken-futures", [...TRACES[trace], ...more]), QUIET, [500, 800, 1000]);
  expect(await after()).toEqual([800, 1000]);
  expect(await after(updateOf(900, 3, 140, QUIET))).toEqual([]);
  // Both books are subscribed to anew, so the busy one shows that the connection was up until just before.
  expect(await after(snapshotOf(900, 50, QUIET), snapshotOf(900, 181))).toEqual([800]);
});

it("distrusts a book with no numbers that is not heard of again after a reconnect", async () => {
  const snapshot = (symbol: string, minute: number): Timed => [
    minute,
    {
      channel: "book",
      type: "snapshot",
      data: [{ symbol, bids: [{ price: 1, qty: 1 }], asks: [{ price: 2, qty: 1 }] }],
    },
  ];
  const update = (minute: number): Timed => [
    minute,
    {
      ...{ channel: "book", type: "update" },
      data: [
        { symbol: "A/USD", bids: [{ price: 1, qty: minute }], asks: [], timestamp: new Date(at(minute)).toISOString() },
      ],
    },
  ];
  const status = {
    channel: "status",
    type: "update",
    data: [{ system: "online", api_version: "v2", connection_id: 1 }],
  };
  const incidents = await incidentsOf("kraken", [
    ...[snapshot("A/USD", 0), snapshot("B/USD", 0), [600, status] as Timed, snapshot("A/USD", 600)],
    ...times(1440, (n) => update(n + 0.5)),
  ]);
  expect(["A/USD", "B/USD"].map((symbol) => avoided(incidents, symbol, [500, 700]))).toEqual([[], [700]]);
});

it.each([
  ["its acknowledgement", true],
  ["no word", false],
])("distrusts a Kalshi book that is left behind by a reconnect with another sid and %s", async (_, isAcknowledged) => {
  const message = (minute: number, sid: number, seq: number, type: string, msg: object): Timed => [
    minute,
    { type, sid, seq, msg },
  ];
  const snapshot = (minute: number, sid: number, seq: number, market_ticker: string) =>
    message(minute, sid, seq, "orderbook_snapshot", {
      market_ticker,
      yes: [[70, 5]],
      no: [
        [10, 5],
        [20, 5],
      ],
    });
  const deltas = (from: number, count: number, sid: number, seq: number, market_ticker: string) =>
    times(count, (n) =>
      message(from + n, sid, seq + n, "orderbook_delta", {
        market_ticker,
        side: "yes",
        price: 70,
        delta: 1,
        ts: at(from + n) / 1000,
      }),
    );
  const frames: Timed[] = [
    ...[snapshot(0, 1, 1, "A"), snapshot(0, 1, 2, "B"), ...deltas(1, 599, 1, 3, "A")],
    ...(isAcknowledged
      ? [[600, { type: "subscribed", id: 1, msg: { channel: "orderbook_delta", sid: 2 } }] as Timed]
      : []),
  ];
  const after = async (...more: Timed[]) => {
    const incidents = await incidentsOf("kalshi", [...frames, ...more]);
    return ["A", "B"].map((name) => avoided(incidents, name, [500, 700, 1400]));
  };
  expect(await after(snapshot(600, 2, 1, "A"), ...deltas(601, 839, 2, 2, "A"))).toEqual([[], [700, 1400]]);
  // It was only one more subscription, since the first one's numbers go on.
  expect(await after(snapshot(600, 2, 1, "C"), ...deltas(601, 839, 1, 602, "A"))).toEqual([[], []]);
});

it.each([1, 2, 3, 4])(
  "takes the unconverted lines that end a day of recorder Parquet for no loss (seed %i)",
  async (seed) => {
    const [root, feed] = [tempFolder(), "kalshi"];
    const folders = [];
    for (const [date, lines] of byDay(sampleDay({ feed, date: DATE, days: 3, lines: 400, seed }), DATE, 3)) {
      folders.push(archive(lines, { root, feed, date, rotationMinutes: 1440 }));
      await convertDay(query, folders.at(-1), { feed, date });
    }
    const reports = await judgeDays(folders, { config: await configOf(), workers: new Workers(0), now: new Date(NOW) });
    expect(reports.map((report) => resultOf(report, "nats_continuity").status)).toEqual(["pass", "pass", "pass"]);
  },
);
