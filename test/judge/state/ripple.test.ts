import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadReport } from "../../../shared/lifecycle/reports.js";
import { judgeDays } from "../../../shared/platform/judge-paths.js";
import { openDesk } from "../../support/desk.js";
import { tempFolder } from "../../support/folder.js";
import { findings } from "../../support/judge.js";
import {
  at,
  connection,
  dateOf,
  deskWith,
  idOf,
  recordDay,
  rowsOf,
  snapshotOf,
  type Timed,
  times,
  tradeOf,
  updateOf,
} from "./support.js";

const FRAMES = connection(4);

const replaced = (frames: Timed[], by: Timed): Timed[] => frames.map((one) => (one[0] === by[0] ? by : one));

it("keeps a day's waivers when the day before comes late", async () => {
  const isLost = ([minute]: Timed) => minute > 1440 && minute % 10 === 7 && minute % 3 === 0;
  const frames = FRAMES.filter((one) => !isLost(one));
  const desk = await deskWith([1], frames);
  const { waivers } = await desk.act("release", ["exchange_seq_gaps"], idOf(1));
  expect(waivers).toHaveLength(1);
  recordDay(desk.root, 0, frames);
  await desk.run();
  expect(await desk.state(idOf(1))).toMatchObject({ state: "promoted", revision: 2, waivers });
  expect(await rowsOf(desk.canonical, "book", "count(*)::int n", "source_line = 0")).toEqual([{ n: 3 }]);
});

it("makes no revision of a day whose tables stay the same, and stops at an unchanged closing state", async () => {
  const desk = await deskWith([0, 1, 2], FRAMES);
  const before = await desk.states(3);
  // The closing state has the id of the day's last trade, and no later table does.
  recordDay(desk.root, 0, replaced(FRAMES, [1437, { ...tradeOf(1437, 288), uid: "other" }]));
  await desk.run();
  const after = await desk.states(3);
  expect(await desk.outcomes(3)).toEqual(["promoted 2", "promoted 1", "promoted 1"]);
  expect(after[0].closing).not.toBe(before[0].closing);
  expect(after[1]).toMatchObject({ linked_to: after[0].closing, closing: before[1].closing });
  expect(after[2]).toEqual(before[2]);
});

const bookIncidentDays = async (canonical: string): Promise<unknown[]> =>
  (await rowsOf(canonical, "incidents", "distinct date::text date", "affects = 'book' order by 1")).map(
    ({ date }) => date,
  );

it("takes a changed level on to each later day, and as a loss past days whose raw files are gone", async () => {
  const frames = connection(5);
  const desk = await deskWith([0, 1, 2, 3, 4], frames);
  const before = await desk.states(5);
  for (const day of [2, 3]) rmSync(join(desk.root, idOf(day)), { recursive: true });
  recordDay(desk.root, 0, replaced(frames, updateOf(6, 3, 139)));
  await desk.run();
  expect(await desk.outcomes(4)).toEqual(["promoted 2", "promoted 2", "promoted 1", "promoted 1"]);
  expect(await rowsOf(desk.canonical, "book", "date::text date", "price = 139 order by 1")).toEqual(
    [0, 1].map((day) => ({ date: dateOf(day) })),
  );
  expect(await bookIncidentDays(desk.canonical)).toEqual([2, 3, 4].map(dateOf));
  const settled = await desk.snapshot();
  await desk.run();
  expect(await desk.snapshot()).toEqual(settled);

  recordDay(desk.root, 0, frames);
  await desk.run();
  expect(await bookIncidentDays(desk.canonical)).toEqual([]);
  expect((await desk.states(5)).map(({ closing }) => closing)).toEqual(before.map(({ closing }) => closing));
});

it("takes a correction on through such a day once its raw files are back", async () => {
  const desk = await deskWith([0, 1, 2], FRAMES);
  const [folder, aside] = [join(desk.root, idOf(1)), join(tempFolder(), "aside")];
  renameSync(folder, aside);
  recordDay(desk.root, 0, replaced(FRAMES, updateOf(6, 3, 139)));
  await desk.run();
  expect(await bookIncidentDays(desk.canonical)).toEqual([1, 2].map(dateOf));
  renameSync(aside, folder);
  await desk.run();
  expect(await bookIncidentDays(desk.canonical)).toEqual([]);
  expect(await rowsOf(desk.canonical, "book", "date::text date", "price = 139 order by 1")).toEqual(
    [0, 1, 2].map((day) => ({ date: dateOf(day) })),
  );
  const settled = await desk.snapshot();
  await desk.run();
  expect(await desk.snapshot()).toEqual(settled);
});

it("takes that loss past such a day in a standby too, so that it fills nothing with a wrong book", async () => {
  const config = { feeds: { "kraken-futures": { streams: { main: { standby: ["spare"] } } } } };
  const desk = await openDesk({ config });
  const record = (day: number, frames: Timed[]) => {
    for (const stream of ["main", "spare"]) recordDay(desk.root, day, frames, "kraken-futures", stream);
  };
  for (const day of [0, 1, 2]) record(day, FRAMES);
  await desk.run();
  for (const stream of ["main", "spare"]) rmSync(join(desk.root, idOf(1).replace("main", stream)), { recursive: true });
  record(0, replaced(FRAMES, updateOf(6, 3, 139)));
  await desk.run();
  expect(await bookIncidentDays(desk.canonical)).toEqual([1, 2].map(dateOf));
});

it("takes a changed value of a ticker that sends only changes past such a day too", async () => {
  const ticker = (minute: number, type: string, data: object): Timed => [
    minute,
    { topic: "tickers.SOLUSDT", type, cs: minute + 1, ts: at(minute), data: { symbol: "SOLUSDT", ...data } },
  ];
  const sides = (n: number) => ({ bid1Price: "140", bid1Size: `${n + 1}`, ask1Price: "141", ask1Size: `${n + 2}` });
  const frames = (fundingRate: string) => [
    ticker(0, "snapshot", { ...sides(0), fundingRate }),
    ...times(288 * 3, (n) => ticker(5 * n + 1, "delta", sides(n + 1))),
  ];
  const desk = await openDesk();
  for (const day of [0, 1, 2]) recordDay(desk.root, day, frames("0.01"), "bybit");
  await desk.run();
  rmSync(join(desk.root, idOf(1, "bybit")), { recursive: true });
  recordDay(desk.root, 0, frames("0.02"), "bybit");
  await desk.run();
  expect(await rowsOf(desk.canonical, "quotes", "distinct date::text date, funding_rate", "true order by 1")).toEqual(
    [0.02, 0.01, null].map((funding_rate, day) => ({ date: dateOf(day), funding_rate })),
  );
  const wholeDays = "affects = 'quotes' and ts_end - ts_start > interval 23 hour";
  expect(await rowsOf(desk.canonical, "incidents", "date::text date", wholeDays)).toEqual([{ date: dateOf(1) }]);
});

it("stops a change at a day whose raw files are gone, if the book was stated again that day", async () => {
  const frames = replaced(FRAMES, snapshotOf(1446, 291));
  const desk = await deskWith([0, 1, 2], frames);
  const before = await desk.state(idOf(2));
  rmSync(join(desk.root, idOf(1)), { recursive: true });
  recordDay(desk.root, 0, replaced(frames, updateOf(6, 3, 139)));
  await desk.run();
  expect(await bookIncidentDays(desk.canonical)).toEqual([dateOf(1)]);
  expect(await desk.state(idOf(2))).toEqual(before);
});

it("keeps a trade that only the next day's snapshot brings back there, once", async () => {
  const replay = (minute: number): Timed => [
    minute,
    { feed: "trade_snapshot", product_id: "PF_SOLUSD", trades: times(100, (n) => tradeOf(1437 - 5 * n, 288 - n)) },
  ];
  const desk = await deskWith(
    [0, 1],
    [...FRAMES.filter(([minute]) => minute !== 1437), replay(1440.5), replay(1441.5)],
  );
  expect(await rowsOf(desk.canonical, "trades", "count(*)::int n, count(distinct trade_id)::int ids")).toEqual([
    { n: 576, ids: 576 },
  ]);
  expect(await rowsOf(desk.canonical, "trades", "trade_id, date::text date", "is_snapshot")).toEqual([
    { trade_id: "u288", date: dateOf(1) },
  ]);
});

it("has check chain day folders as run does, in whatever order they are given", async () => {
  // The last update before midnight is lost, which only the next day can show. A snapshot on the third mends it.
  const frames = [...FRAMES.filter(([minute]) => minute !== 1436), snapshotOf(2880, 577)];
  const desk = await deskWith([0, 1, 2], frames);
  const { config, workers, now } = desk.context;
  const checked = await judgeDays(
    [2, 0, 1].map((day) => join(desk.root, idOf(day))),
    { config, workers, now: now() },
  );
  const run = await Promise.all((await desk.states(3)).map(({ report }) => loadReport(desk.platform, report)));
  const gist = (report) => [report.dataset, report.opened_from, findings(report), report.usable, report.incidents];
  expect(checked.map(gist)).toEqual(run.map(gist));
  expect(findings(checked[1])).toEqual({ exchange_seq_gaps: "warn", usable_share: "warn" });
});
