import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance, DuckDBScalarFunction, VARCHAR } from "@duckdb/node-api";
import { expect, test, vi } from "vitest";
import { verifyNotes } from "../../shared/lifecycle/verify.js";
import { identityOf } from "../../shared/model/identity.js";
import { TABLE_NAMES } from "../../shared/model/tables.js";
import { openDay } from "../../shared/research/reader.js";
import { viewsSql } from "../../shared/research/views.js";
import { archive, byDay, receivedAt } from "../../shared/sample/archive.js";
import { markerName, oldOvernightFolder, overnightName, partName, tableFolder } from "../../shared/tables/layout.js";
import { sampleDay } from "../sample/day.js";
import { DAY_MS } from "../sample/plan.js";
import { DATE, DAY_START } from "../support/dataset.js";
import { openDesk } from "../support/desk.js";
import { query, tableGlob } from "../support/duckdb.js";
import { writeInto } from "../support/folder.js";
import { ID, MIDNIGHT, publish, trade } from "./store.js";

/** What readers get while promote is at work, and while the next day is held. */

const ONE_THREAD = { threads: "1", autoinstall_known_extensions: "false", autoload_known_extensions: "false" };
const connect = async () => (await DuckDBInstance.create(":memory:", ONE_THREAD)).connect();

test.each([
  ["trades", 3],
  ["clean_trades", 2],
])("%s has all of a day or none, whenever a publish begins or ends as DuckDB lists files", async (view, whole) => {
  const incidents = [{ check: "silence", severity: "warn", ts_start: MIDNIGHT + 2, ts_end: MIDNIGHT + 2 }];
  const root = await publish({ trades: [trade(1), trade(2), trade(3)], incidents }, { partRows: 1 });
  await publish({}, { root, id: "kalshi/another/2026-07-01" });
  const dataset = identityOf(...ID.split("/"));
  const [marker, part] = [markerName(dataset, 2, DATE), `${tableFolder("trades", dataset)}/${partName(2)}`];
  const bytes = readFileSync(join(root, part));
  const mark = () => writeInto(root, marker, "");
  const begin = () => [mark(), rmSync(join(root, part), { force: true })];
  const end = () => [writeInto(root, part, bytes), rmSync(join(root, marker), { force: true })];

  // DuckDB calls this just before each listing.
  const connection = await connect();
  let [listings, at, change] = [0, -1, end];
  const mainFunction = (_, input, output) => {
    if (listings++ === at) change();
    output.setItem(0, input.getColumnVector(0).getItem(0));
    output.flush();
  };
  connection.registerScalarFunction(
    DuckDBScalarFunction.create({ name: "hook", parameterTypes: [VARCHAR], returnType: VARCHAR, mainFunction }),
  );
  await connection.run(viewsSql(root).replaceAll(/(read_blob|read_parquet)\(('[^']*')/g, "$1(hook($2)"));
  const seen = new Set();
  for (const [before, meanwhile] of [
    [end, mark],
    [end, begin],
    [begin, end],
  ]) {
    for (at = 0; at === 0 || at <= listings; at++) {
      before();
      [listings, change] = [0, meanwhile];
      const counted = connection.runAndReadAll(
        `select count(*)::int from ${view} where stream = 'crypto' and size > 0`,
      );
      seen.add(
        await counted.then(
          (result) => result.getRows()[0][0],
          ({ message }) => (/Cannot open file/.test(message) ? 0 : message),
        ),
      );
    }
  }
  expect([...seen].sort()).toEqual([0, whole]);
});

test("a query fails if its day is replaced while it runs", async () => {
  const desk = await openDesk();
  desk.record({ stream: "another" });
  desk.record({ trades: 250 });
  await desk.run();
  const connection = await connect();
  await connection.run(viewsSql(desk.canonical));
  // With one thread, it runs only when its result is asked for.
  const pending = await connection.start("select sum(size) from trades");
  desk.record({ trades: 330 });
  await desk.run();
  await expect(pending.readAll()).rejects.toThrow(/stream=main.*part-00000.parquet/);
});

test("a later revision has none of an earlier one's file names, and the two are never there together", async () => {
  const desk = await openDesk();
  desk.record({ trades: 250 });
  await desk.run();
  const { canonical } = desk.platform;
  const names = async () => (await canonical.list("trades")).map(({ name }) => name.split("/").at(-1)).join();
  const seen = new Set([await names()]);
  const copy = canonical.copy.bind(canonical);
  vi.spyOn(canonical, "copy").mockImplementation((...args) =>
    copy(...args).finally(async () => seen.add(await names())),
  );
  desk.record({ trades: 330 });
  await desk.run();
  expect([...seen].filter(Boolean)).toEqual(["part-00000.parquet", "part-00000-r2.parquet"]);
});

test("after each step of a publish, a revision and a revocation, a plain glob has a whole day or an incident over it", async () => {
  const desk = await openDesk();
  desk.record({ stream: "another" });
  await desk.run();
  const { canonical } = desk.platform;
  const [seen, glob] = [new Set(), (table) => tableGlob(desk.canonical, table)];
  const look = async () => {
    const names = (await canonical.list(""))
      .map(({ name }) => name)
      .filter((name) => /^[a-z]+\/.*=main\/.*part-\d/.test(name));
    const [{ covers }] = await query(`select count(*)::int as covers from ${glob("incidents")}
      where stream = 'main' and instrument is null and affects is null and ts_start <= '${DATE} 00:00:00Z' and ts_end >= '${DATE} 23:59:59.999999Z'`);
    const hasIncidents = names.some((name) => name.startsWith("incidents/"));
    const share = names.length === TABLE_NAMES.length ? "whole" : hasIncidents ? "part" : "rows alone";
    seen.add(`${names.length === 0 ? "none" : share}${covers > 0 ? ", covered" : ""}`);
  };
  // One step at a time, so that each look is at what a kill would leave.
  let steps = Promise.resolve();
  for (const method of ["write", "copy", "remove"]) {
    const step = canonical[method].bind(canonical);
    vi.spyOn(canonical, method).mockImplementation((...args) => {
      const done = steps.then(() => step(...args));
      steps = done.then(look, look);
      return steps.then(() => done);
    });
  }
  for (const trades of [250, 330]) {
    desk.record({ trades });
    await desk.run();
  }
  await desk.act("revoke");
  expect([...seen].sort()).toEqual(["none", "none, covered", "part, covered", "whole", "whole, covered"]);
  expect(await canonical.list(tableFolder("incidents", await desk.state()))).toEqual([]);
});

test("readers of a day know of a loss at its end, whatever becomes of the day that shows it", async () => {
  const feed = "kraken-futures";
  const desk = await openDesk({
    config: { policy: { block_on_warn: ["nats_continuity"] }, limits: { nats_continuity: { warn: 0 } } },
  });
  const whole = [...sampleDay({ feed, date: DATE, days: 2, lines: 1200, instruments: 2 })];
  const midnight = whole.findIndex((line) => receivedAt(line) >= DAY_START + DAY_MS);
  const lost = receivedAt(whole[midnight - 2]) * 1000;
  const record = (lines) => byDay(lines, DATE, 2).map(([date, own]) => archive(own, { root: desk.root, feed, date }));
  const [first, second] = [DATE, "2026-07-02"].map((date) => `${feed}/crypto/${date}`);
  const covers = ({ check, ts_start, ts_end }) => check === "nats_continuity" && ts_start <= lost && lost <= ts_end;
  const told = async () => {
    await query(viewsSql(desk.canonical));
    const rows = await query(
      `select "check", epoch_us(ts_start)::double ts_start, epoch_us(ts_end)::double ts_end from ${tableGlob(desk.canonical, "incidents")}`,
    );
    const [{ is_clean }] = await query(
      `select bool_or(is_clean) is_clean from bars('1 hour') where bar = '${DATE} 23:00:00Z'`,
    );
    const listed = await (await openDay(desk.canonical, first)).incidents();
    return [(await desk.state(second)).state, rows.filter(covers).length, listed.filter(covers).length, is_clean];
  };

  record(whole.toSpliced(midnight - 3, 3));
  await desk.run();
  expect(await told()).toEqual(["quarantined", 1, 1, false]);
  const missed = async () => (await verifyNotes(desk.platform, await desk.state(second))).map(({ path }) => path);
  expect(await missed()).toEqual([]);
  const dataset = identityOf(...second.split("/"));
  const [note, folder] = [overnightName(dataset, 1), tableFolder("incidents", dataset)];
  const removePart = () => rmSync(join(desk.canonical, folder), { recursive: true });
  const [part] = readdirSync(join(desk.canonical, folder));
  removePart();
  expect(await missed()).toEqual([`${folder}/${part}`]);
  rmSync(join(desk.canonical, note));
  expect(await missed()).toEqual([note]);
  await desk.run();
  expect([await missed(), await told()]).toEqual([[], ["quarantined", 1, 1, false]]);

  // As 0.3.0 left it. The raw files and the report are not needed to move it.
  const old = join(desk.canonical, oldOvernightFolder(dataset));
  mkdirSync(old, { recursive: true });
  renameSync(join(desk.canonical, note), join(old, "1.json"));
  removePart();
  const report = join(desk.workspace, (await desk.state(second)).report);
  renameSync(report, `${report}.away`);
  expect([await missed(), await told()]).toEqual([[], ["quarantined", 0, 1, expect.any(Boolean)]]);
  await desk.run();
  expect([await missed(), await told()]).toEqual([[], ["quarantined", 1, 1, false]]);
  expect(await desk.platform.canonical.list("_overnight")).toEqual([]);
  renameSync(`${report}.away`, report);

  await desk.act("release", (await desk.state(second)).held_by, second);
  expect(await told()).toEqual(["promoted", 1, 1, false]);
  await desk.act("revoke", [], second);
  expect(await told()).toEqual(["revoked", 1, 1, false]);

  await desk.act("replay", [], second);
  await desk.configure({ policy: { block_on_warn: ["duplicates"] }, limits: { duplicates: { warn: 0 } } });
  record(whole.toSpliced(midnight + 100, 0, whole[midnight + 100]));
  await desk.run();
  expect(await told()).toEqual(["quarantined", 0, 0, true]);
});
