import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { archive } from "../../../shared/sample/archive.js";
import { recorded, sampleEvents } from "../../sample/day.js";
import { DATE, DAY_START, stamp } from "../../support/dataset.js";
import { tempFolder } from "../../support/folder.js";
import { judgeDataset, judgePaths, resultOf } from "../../support/judge.js";
import { judgeChain } from "./after-days.js";
import { micros, polymarket, times } from "./market/frames.js";
import { every, frame, recorded as ticked } from "./timeline/frames.js";

const options = { feed: "kalshi", date: DATE, lines: 3000, instruments: 2 } as const;
const NOON = DAY_START + 43_200_000;

/** A day whose connection is made anew at noon, with the events that `keep` lets through. */
async function shareOf(keep: (event) => boolean) {
  const events = sampleEvents(options);
  const at = events.findIndex(({ ms }) => ms > NOON);
  const { listing } = events[0];
  const connect = { kind: "connect", listing, listings: [listing], ms: events[at].ms };
  const lines = recorded(events.toSpliced(at, 0, connect).filter(keep), options);
  const report = await judgePaths(archive(lines, { ...options, root: tempFolder() }));
  return { status: resultOf(report, "usable_share").status, ...report.usable };
}

test("books that go on after a reconnect with no snapshot are unusable, and the trades are not", async () => {
  const { status, book, trades } = await shareOf(() => true);
  expect(status).toBe("warn");
  expect(book).toBeCloseTo(0.5, 2);
  expect(trades).toBeGreaterThan(0.99);
});

test("a market that ends before a reconnect costs nothing", async () => {
  const other = (event) => event.listing.index === 1 && !event.bids;
  expect((await shareOf((event) => event.ms <= NOON || event.kind === "connect" || other(event))).book).toBeLessThan(
    0.8,
  );
  const ended = await shareOf(
    (event) => (event.listing.index === 0 && event.ms <= NOON) || event.kind === "connect" || other(event),
  );
  expect(ended.book).toBeGreaterThan(0.99);
});

/** A day of tickers with this many seconds between them, and a reconnect after a pause at noon. */
async function afterPause(step: number, pause: number) {
  const ticks = [...every(step, 0, 43_200), { at: 43_200 + pause, ack: true }, ...every(step, 43_201 + pause, 86_399)];
  const report = await judgeDataset({ feed: "kalshi", lines: ticked(ticks) });
  return [resultOf(report, "usable_share").status, Number(report.usable.quotes.toFixed(3))];
}

test("the pause before a reconnect warns only if data was due in it", async () => {
  expect(await afterPause(50, 1200)).toEqual(["warn", 0.986]);
  expect(await afterPause(600, 1200)).toEqual(["pass", 0.986]);
});

test.each([
  ["another outcome of a subscribed market", "0xm", "pass"],
  ["another market", "0xother", "warn"],
])("a book that never comes, of %s", async (_name, market, status) => {
  const change = (ms) => polymarket.change(ms, "BUY", 0.4, 1 + ms, [0.4, 0.6]);
  const other = (ms) => ({ ...change(ms), market, price_changes: [{ ...change(ms).price_changes[0], asset_id: "8" }] });
  const lines = [
    polymarket.snapshot(0, [0.4], [0.6]),
    ...times(90, (n) => [change(10_000 * n), other(10_000 * n)]).flat(),
  ];
  const report = await judgeDataset({ feed: "polymarket", minutes: 15, lines });
  expect(resultOf(report, "usable_share")).toMatchObject({ status, metrics: { unknown_books: 1 } });
});

test("after a loss, a ticker that sends only changes is in doubt until both sides have come again", async () => {
  const ticker = (second, type, data) => ({
    topic: "tickers.BTCUSDT",
    type,
    ts: DAY_START + 1000 * second,
    data: { symbol: "BTCUSDT", ...data },
  });
  const [bid, ask] = ["bid1", "ask1"].map((side) => (price) => ({
    [`${side}Price`]: `${price}`,
    [`${side}Size`]: "1",
  }));
  const frames = [
    ticker(0, "snapshot", { ...bid(100), ...ask(103) }),
    ...[bid(101), ask(104), bid(102), bid(101), ask(105), bid(100)].map((data, n) =>
      ticker(60 * (n + 1), "delta", data),
    ),
  ];
  const lines = frames.map((frame, n) => stamp(frame, n + 1, frame.ts)).toSpliced(2, 1);
  const { incidents } = await judgeDataset({ feed: "bybit", minutes: 7, lines });
  expect(incidents.filter(({ instrument }) => instrument)).toMatchObject([
    { affects: "quotes", ts_start: micros(60_000), ts_end: micros(300_000) - 1 },
  ]);

  // Midnight falls between the loss and the next ask.
  const late = frames
    .map((frame) => ({ ...frame, ts: frame.ts + 86_190_000 }))
    .map((frame, n) => stamp(frame, n + 1, frame.ts));
  const doubts = async (days) =>
    (await judgeChain("bybit", days))[1].incidents.filter(({ detail }) => /no quote has come/.test(detail));
  expect(await doubts([late.slice(0, 4).toSpliced(2, 1), late.slice(4)])).toMatchObject([
    { ts_start: micros(86_400_000), ts_end: micros(86_490_000) - 1 },
  ]);
  expect(await doubts([late.slice(0, 4), late.slice(4)])).toEqual([]);
});

test("lines that the last file lacks are an incident, though no later number shows them", async () => {
  const folder = archive(
    times(90, (n) => ({
      type: "ticker",
      text: JSON.stringify(frame({ at: 10 * n })),
      ms: DAY_START + 10_000 * n,
      seq: n + 1,
    })),
    { ...options, root: tempFolder() },
  );
  const file = join(folder, "0000.jsonl.gz");
  writeFileSync(file, gzipSync(gunzipSync(readFileSync(file)).toString().replace(/.*\n$/, "")));
  const { incidents } = await judgePaths(folder);
  expect(incidents.filter(({ check }) => check === "file_integrity")).toMatchObject([
    { instrument: null, ts_start: micros(880_000), ts_end: micros(86_400_000) },
  ]);
});

test("outages that lie close together do not make a busy stream look thin", async () => {
  const starts = times(5, (n) => 43_200 + 900 * n);
  const ticks = every(30, 0, 86_399).filter(({ at }) => !starts.some((start) => at > start && at <= start + 240));
  const lines = ticked([...ticks, ...starts.map((start) => ({ at: start + 240, ack: true }))]);
  expect(resultOf(await judgeDataset({ feed: "kalshi", lines }), "usable_share").status).toBe("warn");
});
