import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { DAY } from "../../shared/base/time.js";
import { openDay, publishedDays } from "../../shared/index.js";
import { identityOf } from "../../shared/model/identity.js";
import { archiveName, partName, revocationName, tableFolder } from "../../shared/tables/layout.js";
import { query, tableGlob } from "../support/duckdb.js";
import { writeInto } from "../support/folder.js";
import { madeUpDays } from "./market.js";
import { ID, MIDNIGHT, publish, trade } from "./store.js";

async function all(events) {
  const list = [];
  for await (const event of events) list.push(event);
  return list;
}

test("a day's trades and books come in order and exact, wherever its files end", async () => {
  for (const { tables, events, partRows } of madeUpDays(12)) {
    const day = await openDay(await publish(tables, { partRows }), ID);
    expect(await all(day.events())).toEqual(events);
    const cut = (event) =>
      event.bids ? { ...event, bids: event.bids.slice(0, 2), asks: event.asks.slice(0, 2) } : event;
    expect(await all(day.events({ instruments: ["B"], depth: 2 }))).toEqual(
      events.filter(({ instrument }) => instrument === "B").map(cut),
    );
    expect(await all(day.events({ depth: 0 }))).toEqual(events.filter(({ type }) => type === "trade"));
  }
});

test("a day that is being replaced is read as the revision that was opened, or not at all", async () => {
  const root = await publish({ trades: [trade(1), trade(2)] }, { partRows: 1 });
  const day = await openDay(root, ID);
  const dataset = identityOf(...ID.split("/"));
  const [first, second] = [0, 1].map((part) => `${tableFolder("trades", dataset)}/${partName(part)}`);
  writeInto(root, archiveName(dataset, 1, second), readFileSync(join(root, second)));
  writeInto(root, second, readFileSync(join(root, first)));
  expect((await all(day.events())).map(({ source_line }) => source_line)).toEqual([1, 2]);

  rmSync(join(root, "_archive"), { recursive: true });
  await expect(all(day.events())).rejects.toThrow(/part-00001.parquet is missing or is not the file of kalshi/);
});

test("what is not published is refused", async () => {
  const root = await publish({ trades: [trade(1)] });
  await publish({}, { root, id: "kalshi/crypto/2026-07-02" });
  writeInto(root, revocationName(identityOf("kalshi", "crypto", "2026-07-02"), 1), "{}");
  expect(await publishedDays(root)).toEqual([ID]);
  expect(await publishedDays(root, { feed: "kraken" })).toEqual([]);
  await expect(openDay(root, "kalshi/crypto/2026-07-02")).rejects.toThrow(/is not published/);
  await expect(openDay(root, "kalshi")).rejects.toThrow(/is not a day's id/);
  const day = await openDay(root, ID);
  await expect(all(day.events({ instruments: ["A", "Z"] }))).rejects.toThrow(/no instrument "Z"/);
  await expect(all(day.events({ depth: 1.5 }))).rejects.toThrow(/depth is 1.5/);
});

test("a day's incidents include one that the next day found", async () => {
  const incident = (ts_start) => ({
    check: "gap",
    severity: "warn",
    ts_start,
    ts_end: MIDNIGHT + DAY + 9,
    detail: "d",
  });
  const root = await publish({});
  await publish(
    { incidents: [incident(MIDNIGHT + DAY - 1), incident(MIDNIGHT + DAY)] },
    { root, id: "kalshi/crypto/2026-07-02" },
  );
  expect(await (await openDay(root, ID)).incidents()).toEqual([
    { ...incident(MIDNIGHT + DAY - 1), instrument: null, affects: null },
  ]);
});

test("a day that release 0.2.0 published is read", async () => {
  const root = fileURLToPath(new URL("../fixtures/workspaces/0.2.0/workspace/canonical", import.meta.url));
  const events = await all((await openDay(root, "kraken-futures/promoted/2026-07-01")).events());
  const [{ trades, messages }] = await query(`select
    (select count(*)::int from ${tableGlob(root, "trades")} where stream = 'promoted') as trades,
    (select count(distinct source_line)::int from ${tableGlob(root, "book")} where stream = 'promoted') as messages`);
  expect(["trade", "book"].map((kind) => events.filter(({ type }) => type === kind).length)).toEqual([
    trades,
    messages,
  ]);
});
