import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../shared/base/time.js";
import { identityOf } from "../../shared/model/identity.js";
import { viewsSql } from "../../shared/research/views.js";
import { markerName, recordFolder, recordName, revocationName } from "../../shared/tables/layout.js";
import { tickgate } from "../support/cli.js";
import { query } from "../support/duckdb.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { madeUpDays } from "./market.js";
import { MIDNIGHT, publish, trade } from "./store.js";

const DAY_2 = "kalshi/crypto/2026-07-02";
const use = async (root) => query(viewsSql(root));
const column = async (sql) => (await query(sql)).map((row) => Object.values(row)[0]);
const at = (time) => ({ ts_event: time, ts_recv: time });
const incident = (ts_start, ts_end, rest) => ({ check: "silence", severity: "warn", ts_start, ts_end, ...rest });

test("a view shows only whole days, as they are at the time of the query", async () => {
  const root = join(tempFolder(), "it's [a] *", "canonical");
  const dataset = identityOf("kalshi", "007 é=", "2026-07-01");
  await publish({ trades: [trade(1)] }, { root });
  const { stdout } = tickgate(["views", "--workspace", dirname(root)]);
  await query(stdout);
  const streams = () => column("select stream from trades order by all");

  await publish({ trades: [trade(1)] }, { root, id: dataset.id });
  expect(await streams()).toEqual([dataset.stream, "crypto"]);
  const marker = markerName(dataset, 2, "2026-07-03");
  writeInto(root, marker, "");
  expect(await streams()).toEqual(["crypto"]);
  rmSync(join(root, marker));
  writeInto(root, revocationName(dataset, 1), "{}");
  expect(await streams()).toEqual(["crypto"]);
  writeInto(root, recordName(dataset, 2), "{}");
  expect(await streams()).toEqual([dataset.stream, "crypto"]);
  rmSync(join(root, recordFolder(dataset)), { recursive: true });
  expect(await streams()).toEqual(["crypto"]);
});

test("an incident holds by time and not by date, for its instrument and the tables that it affects", async () => {
  const end = MIDNIGHT + DAY;
  const rows = [
    trade(1, at(MIDNIGHT + HOUR)),
    trade(2, { ...at(MIDNIGHT + HOUR), instrument: "B" }),
    // Only the span between its clocks touches the incident, and that lies in the next hour.
    trade(3, { ts_event: MIDNIGHT + 2 * HOUR - 5, ts_recv: MIDNIGHT + 2 * HOUR + 5 }),
    // It came hours late, with that incident in between.
    trade(4, { ts_event: MIDNIGHT + 90 * MINUTE, ts_recv: MIDNIGHT + 5 * HOUR }),
    trade(5, at(end - 11)),
    trade(6, { ts_event: null, ts_recv: end - 10 }),
  ];
  const incidents = [
    incident(MIDNIGHT, MIDNIGHT + HOUR, { instrument: "B", affects: "book" }),
    incident(MIDNIGHT + 2 * HOUR, MIDNIGHT + 2 * HOUR, { affects: "trades" }),
  ];
  const root = await publish({
    trades: rows,
    quotes: rows,
    tops: rows,
    book: rows.map((row) => ({ ...row, side: "bid" })),
    incidents,
  });
  await publish({ incidents: [incident(end - 10, end + 10)] }, { root, id: DAY_2 });
  await publish({ incidents: [incident(MIDNIGHT, end)] }, { root, id: "kalshi/other/2026-07-01" });
  await use(root);
  const kept = async (table) => (await column(`select source_line from clean_${table} order by all`)).join(" ");
  expect([await kept("trades"), await kept("quotes"), await kept("book"), await kept("tops")]).toEqual([
    "1 2 4 5",
    "1 2 3 4 5",
    "1 3 4 5",
    "1 3 4 5",
  ]);
});

test("a bar has its trades whichever day recorded them, and is clean only if nothing is missing", async () => {
  const end = MIDNIGHT + DAY;
  const priced = (line, time, price, rest) => trade(line, { ts_event: time, price, ...rest });
  const root = await publish({
    trades: [priced(1, MIDNIGHT - 1, 9), priced(2, MIDNIGHT + HOUR, 9), priced(3, end - 9, 2), priced(4, end + 1, 5)],
    incidents: [incident(MIDNIGHT + 2 * HOUR - 1, MIDNIGHT + 2 * HOUR), incident(MIDNIGHT, end, { affects: "book" })],
  });
  const trades = [
    priced(1, end - 1, 4, { size: 3 }),
    priced(2, end + 1, 6),
    priced(3, end + 2, 99, { trade_type: "block" }),
  ];
  await publish({ trades }, { root, id: DAY_2 });
  await use(root);
  await query("set TimeZone = 'Asia/Kolkata'");
  const barsOf = (call) =>
    column(
      `select [(epoch_us(bar) - ${MIDNIGHT}) / ${HOUR}, open, high, low, close, volume, vwap]::double[] from ${call} order by bar`,
    );
  const [hourly, daily] = [
    await barsOf("clean_bars(interval 1 hour)"),
    await barsOf("bars('1 day', since := '2026-07-01', until := '2026-07-01')"),
  ];
  const flags = await column("select is_clean from bars(interval 1 hour) order by bar");
  await query("set TimeZone = 'UTC'");
  expect(hourly).toEqual([
    [23, 2, 4, 2, 4, 4, 3.5],
    [24, 5, 6, 5, 6, 2, 5.5],
  ]);
  expect(daily).toEqual([[0, 9, 9, 2, 4, 5, 4.6]]);
  expect(flags).toEqual([false, false, true, true]);
});

test("a trade gets the last quote before it: the book's, or the ticker's where there is no book", async () => {
  const quote = (line, bid_price, rest) => trade(line, { bid_price, ...rest });
  const B = { instrument: "B" };
  await use(
    await publish({
      trades: [trade(1), trade(4), trade(5, B), trade(7), trade(8, B), trade(20), trade(21, { is_snapshot: true })],
      tops: [quote(2, 1), quote(4, 2)],
      quotes: [quote(3, 7), quote(3, 8, B)],
      incidents: [incident(MIDNIGHT + 6, MIDNIGHT + 9, { affects: "book" })],
    }),
  );
  expect(await column("select bid_price::int from quoted_trades order by source_line")).toEqual([
    null,
    1,
    8,
    null,
    8,
    2,
    null,
  ]);
});

test("book_at gives the true book, and nothing inside an incident", async () => {
  for (const { tables, events } of madeUpDays(3)) {
    const books = events.filter(({ type, instrument }) => type === "book" && instrument === "A");
    const last = books.at(-1).ts_recv;
    await use(
      await publish({ ...tables, incidents: [incident(last + 1, last + 2, { instrument: "A", affects: "book" })] }),
    );
    const levelsAt = (time) =>
      column(
        `select [side, trim(rtrim(price::varchar, '0'), '.'), trim(rtrim(size::varchar, '0'), '.')] from book_at('kalshi', 'crypto', 'A', make_timestamptz(${time}))`,
      );
    for (const { ts_recv, bids, asks } of books.filter(
      (one, n) => one.source_line > 0 && one.ts_recv !== books[n + 1]?.ts_recv,
    )) {
      expect(await levelsAt(ts_recv)).toEqual([
        ...asks.map((one) => ["ask", ...one]),
        ...bids.map((one) => ["bid", ...one]),
      ]);
    }
    expect(await levelsAt(last + 1)).toEqual([]);
  }
});
