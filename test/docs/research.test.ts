import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { TABLE_NAMES } from "../../shared/model/tables.js";
import { openDay } from "../../shared/research/reader.js";
import { archive } from "../../shared/sample/archive.js";
import { publish } from "../research/store.js";
import { renumbered, sampleDay } from "../sample/day.js";
import { tickgate } from "../support/cli.js";
import { runInProcess } from "../support/cycle.js";
import { DATE, DAY_START, NOW } from "../support/dataset.js";
import { query } from "../support/duckdb.js";
import { tempFolder } from "../support/folder.js";

const page = readFileSync("docs/research.md", "utf8");
const examples = new Map(
  page.split(/^#+ /m).flatMap((section) => {
    const [, code] = /```(?:sql|js)\n(.*?)```/s.exec(section) ?? [];
    return code ? [[section.slice(0, section.indexOf("\n")), code]] : [];
  }),
);
const [root, workspace] = [tempFolder(), tempFolder()];
const FEEDS = ["bybit", "coinbase", "hyperliquid", "kalshi", "kraken", "kraken-futures", "polymarket"];
const INSTRUMENT = "KXBTCD-26JUL-T60000";
const NOON = (DAY_START + 12 * 3_600_000) * 1000;
const minute = (ms: number) => (ms - DAY_START) / 60_000;

const run = (title: string, feed = "kalshi", instrument = INSTRUMENT) =>
  query(
    examples
      .get(title)
      .replaceAll("'canonical/", `'${workspace}/canonical/`)
      .replaceAll("'kalshi'", `'${feed}'`)
      .replaceAll(INSTRUMENT, instrument),
  );

function record(feed: string, options: object, change = (day) => day) {
  rmSync(join(root, feed), { recursive: true, force: true });
  archive(change([...sampleDay({ feed, date: DATE, ...options })]), { root, feed, date: DATE, rotationMinutes: 1440 });
}

async function eventsOf(feed: string) {
  const events = [];
  for await (const event of (await openDay(join(workspace, "canonical"), `${feed}/crypto/${DATE}`)).events())
    events.push(event);
  return events;
}

beforeAll(async () => {
  for (const feed of FEEDS) record(feed, { lines: 2000 });
  // Half an hour of this stream goes by in silence.
  record("binance", { lines: 4000, bookShare: 0 }, (day) =>
    renumbered(day.filter(({ ms }) => minute(ms) < 610 || minute(ms) > 640)),
  );
  const { datasets } = await runInProcess(root, { workspace });
  expect(datasets.filter(({ state }) => state !== "promoted").map(({ id, reason }) => `${id}: ${reason}`)).toEqual([]);
  expect(datasets).toHaveLength(FEEDS.length + 1);
  await query(tickgate(["views", "--workspace", workspace]).stdout);
});

test("every example has a test here", () => {
  expect([examples.size, page.split(/```(?:sql|js)/).length - 1]).toEqual([6, 6]);
});

test.each(FEEDS)("the quote at each trade is the top of the rebuilt book, for %s", async (feed) => {
  const books = (await eventsOf(feed)).filter(({ type }) => type === "book");
  const quoted = (await run("The quote at each trade", feed)).filter(({ bid_price }) => bid_price !== null);
  expect(quoted.length).toBeGreaterThan(100);
  for (const { instrument, source_line, bid_price, ask_price } of quoted) {
    const { bids, asks } = books.findLast((book) => book.instrument === instrument && book.source_line < +source_line);
    expect([+bid_price, +ask_price]).toEqual([+bids[0][0], +asks[0][0]]);
  }
});

test.each(FEEDS)("depth is that of the rebuilt book, for %s", async (feed) => {
  const { instrument, bids, asks } = (await eventsOf(feed)).findLast(
    ({ type, ts_recv }) => type === "book" && ts_recv <= NOON,
  );
  const levels = (await run("Depth", feed, instrument)).map(({ price, size }) => [+price, +size]);
  expect(levels).toEqual([...asks.slice(0, 5), ...bids.slice(0, 5)].map((level) => level.map(Number)));
});

test("bars have all the volume, and none is clean in an hour with a hole", async () => {
  const hoursWithout = (bars) =>
    [...Array(24).keys()].filter((hour) => !bars.some(({ bar }) => +bar.slice(11, 13) === hour));
  const bars = await run("Bars");
  expect([hoursWithout(bars), hoursWithout(await run("Bars", "binance"))]).toEqual([[], [10]]);
  const trades = (await eventsOf("kalshi")).filter(({ type }) => type === "trade");
  expect(bars.reduce((sum, { volume }) => sum + +volume, 0)).toBeCloseTo(
    trades.reduce((sum, { size }) => sum + +size, 0),
  );
});

test("a market that settled is listed once, as it was last known", async () => {
  const days = { "2026-06-01": [null, null], "2026-06-02": [1, null], "2026-06-03": [0, null] };
  for (const [date, pays] of Object.entries(days)) {
    const instruments = pays.map((settlement_value, n) => ({ instrument: `M${n}`, settlement_value }));
    await publish({ instruments }, { root: join(workspace, "canonical"), id: `made-up/main/${date}` });
  }
  const settled = (await run("Which markets settled, and how")).filter(({ feed }) => feed === "made-up");
  expect(settled.map(({ instrument, settlement_value }) => [instrument, +settlement_value])).toEqual([["M0", 0]]);
  for (const folder of [...TABLE_NAMES, "_records"])
    rmSync(join(workspace, "canonical", folder, "feed=made-up"), { recursive: true });
});

test("the exports run", () => {
  const commands = [...page.matchAll(/^tickgate (export .*)$/gm)].map(([, line]) => line.split(" "));
  const cwd = tempFolder();
  for (const args of commands) expect(tickgate([...args, "--workspace", workspace], { cwd }).code).toBe(0);
  expect(readdirSync(join(cwd, "backtest"))).toEqual(
    expect.arrayContaining([`kalshi_book_snapshot_5_${DATE}_${INSTRUMENT}.csv.gz`, `kalshi_${DATE}_${INSTRUMENT}.npz`]),
  );
});

test("the library's example prints each event", async () => {
  const code = examples
    .get("The library")
    .replace('"tickgate"', `"${new URL("../../dist/shared/index.js", import.meta.url)}"`);
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", code], {
    cwd: workspace,
    encoding: "utf8",
  });
  const events = (await eventsOf("kalshi")).filter(({ instrument }) => instrument === INSTRUMENT);
  expect(printed.trimEnd().split("\n")).toHaveLength(1 + events.length);
});

test("the files of an older revision are found", async () => {
  const first = await run("Running an old backtest again");
  expect(first).toEqual(
    await query("select * exclude (feed, stream, date) from trades where feed = 'kalshi' order by source_line, item"),
  );

  record("kalshi", { lines: 2500 });
  await runInProcess(root, { workspace });
  const revoke = ["revoke", `polymarket/crypto/${DATE}`, "--reason", "busted", "--workspace", workspace, "--now", NOW];
  expect(tickgate(revoke).code).toBe(0);
  const days = await query("from published_days order by feed");
  expect(days.map(({ feed, revision }) => `${feed} ${revision}`)).toEqual([
    "binance 1",
    "bybit 1",
    "coinbase 1",
    "hyperliquid 1",
    "kalshi 2",
    "kraken 1",
    "kraken-futures 1",
  ]);
  expect(await run("Running an old backtest again")).toEqual(first);

  rmSync(join(workspace, "canonical/_archive"), { recursive: true });
  await expect(run("Running an old backtest again")).rejects.toThrow(/missing: trades/);
});
