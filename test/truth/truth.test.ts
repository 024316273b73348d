import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../support/folder.js";
import { compare } from "./compare.js";
import { publish } from "./publish.js";
import { recordScripts } from "./script.js";
import { recordSsmd } from "./ssmd.js";

/**
 * SCHEDULES=1000 npx vitest run test/truth -t scripts              the figures in docs/detection.md. Or -t ssmd
 * SEED=1234 SCHEDULES=1 KEEP=/tmp/kept npx vitest run test/truth -t scripts    one again, with its files kept
 */
const SCHEDULES = Number(process.env.SCHEDULES ?? 18);
const FIRST_SEED = Number(process.env.SEED ?? 1);

it.each([
  ["a short outage on a feed with no numbers", 845, { feed: "hyperliquid", faults: ["outage"] }],
  ["a line that the recorder's converter could not read", 876, { source: "parquet", faults: ["cut"] }],
  ["a reconnect in recorder Parquet whose holes are all explained", 198, { source: "parquet", feed: "kalshi" }],
  ["a last raw file that the converter never saw", 496, { source: "parquet", feed: "kraken" }],
  ["a stream's first file, with stamps from before midnight", 775, { faults: ["file"] }],
])("puts in incidents %s", async (_, seed, expected) => {
  const root = tempFolder();
  const schedule = await recordSsmd(seed, root);
  expect(schedule).toMatchObject(expected);
  const { book, trades } = await compare(await publish(root, schedule), schedule);
  expect([book.sound + trades.sound < book.moments + trades.moments, book.wrong, trades.wrong]).toEqual([true, [], []]);
});

it.each([
  ["a damaged file that lies beside other symbols' files", 24, ["zeroed", "zeroed"]],
  ["a thin stream's lost hour, where reconnects lie in the same gaps", 85, ["deleted"]],
  ["a lost hour with no numbers and no heartbeats", 170, ["outage", "overlap", "deleted"]],
  ["a file with no readable line", 224, ["zeroed", "corrupt"]],
  ["one symbol's unreadable file, where the names count down", 1304, ["corrupt", "misnamed"]],
  ["a reconnect whose books come in arrays with no stamp", 1398, ["corrupt", "deleted"]],
  ["such a reconnect, which brings new markets with old times", 2280, ["outage"]],
])("puts in incidents %s", async (_, seed, faults) => {
  const root = tempFolder();
  const schedule = await recordScripts(seed, root);
  const { book, trades } = await compare(await publish(root, schedule), schedule);
  expect([schedule.faults, book.wrong, trades.wrong]).toEqual([faults, [], []]);
});

const percent = ({ covered, sound }): string => `${((100 * covered) / Math.max(1, sound)).toFixed(2)}%`;

it.each([
  ["scripts", recordScripts],
  ["ssmd", recordSsmd],
])(
  `${SCHEDULES} recordings by %s have no wrong moment outside incidents`,
  { timeout: 60_000 + SCHEDULES * 10_000 },
  async (_, record) => {
    const totals = {};
    const breaches: string[] = [];
    const wide: { covered: number; about: string }[] = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++) {
      const root = tempFolder();
      let about = `seed ${seed}`;
      try {
        const schedule = await record(seed, root);
        about += `, ${schedule.feed} (${schedule.source}) with [${schedule.faults}]`;
        const canonical = await publish(root, schedule);
        for (const [table, tally] of Object.entries(await compare(canonical, schedule))) {
          const { wrong, covered, reasons } = tally;
          if (wrong.length > 0) breaches.push(`${about}: ${wrong.length} wrong, first ${wrong[0]}`);
          wide.push({ covered, about: `${about}: ${percent(tally)} of ${table}, ${JSON.stringify(reasons)}` });
          for (const key of [table, `${table} of ${schedule.feed}`]) {
            totals[key] ??= { moments: 0, wrong: 0, sound: 0, covered: 0 };
            for (const name in totals[key]) totals[key][name] += tally[name].length ?? tally[name];
          }
        }
      } catch (error) {
        // One seed's error must not cost a long run the others.
        breaches.push(`${about}: ${error.stack.split("\n", 3).join(" ")}`);
      }
      if (process.env.KEEP) cpSync(root, join(process.env.KEEP, `${seed}`), { recursive: true });
      rmSync(root, { recursive: true });
    }
    if (process.env.SCHEDULES) {
      console.table(
        Object.keys(totals)
          .sort()
          .map((of) => ({ of, ...totals[of], share: percent(totals[of]) })),
      );
      const widest = wide.sort((a, b) => b.covered - a.covered).slice(0, 20);
      console.log(["The most sound data in incidents:", ...widest.map(({ about }) => about), ...breaches].join("\n"));
    }
    expect(breaches).toEqual([]);
    if (SCHEDULES < 18) return;
    // Marking everything is no answer.
    expect(totals.trades.covered / totals.trades.sound).toBeLessThan(0.1);
    expect(totals.book.covered / totals.book.sound).toBeLessThan(0.5);
  },
);
