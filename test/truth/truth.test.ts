import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { drain, runCycle } from "../../functions/embedded.js";
import { actionMessage } from "../../shared/lifecycle/actions.js";
import { FileMetrics } from "../../shared/platform/local/metrics.js";
import { lockWorkspace } from "../../shared/platform/local/workspace.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import { NOW } from "../support/dataset.js";
import { tempFolder } from "../support/folder.js";
import { configOf } from "../support/judge.js";
import { compare } from "./compare.js";
import { recordSchedule } from "./schedule.js";

/**
 * SCHEDULES=1000 npx vitest run test/truth          the figures in docs/detection.md
 * SEED=1234 SCHEDULES=1 npx vitest run test/truth   one schedule again
 */
const SCHEDULES = Number(process.env.SCHEDULES ?? 18);
const FIRST_SEED = Number(process.env.SEED ?? 1);

/** Publishes whatever an operator can release, since a waived day must be as true as any. */
async function publish(root: string, { feed, dates }) {
  const platform = await lockWorkspace(join(root, "workspace"), await FileMetrics.open(undefined));
  try {
    const context = {
      platform,
      config: await configOf({ policy: { wait_hours: 0 } }),
      workers: new Workers(0),
      now: () => new Date(NOW),
    };
    expect((await runCycle(context, { root: join(root, "raw"), to: dates.at(-1) })).failures).toEqual([]);
    const promoted = [];
    for (const date of dates) {
      let state = await platform.state.get(`${feed}/crypto/${date}`);
      for (; state.held_by.length > 0; state = await platform.state.get(state.id)) {
        const wish = { kind: "release", checks: state.held_by, actor: "ada", reason: "a test" };
        const { topic, message } = actionMessage(state, wish, context.now());
        await platform.bus.publish(topic, message);
        expect(await drain(context)).toEqual([]);
      }
      if (state.state === "promoted") promoted.push(date);
    }
    return promoted;
  } finally {
    platform.close();
  }
}

it.each([
  ["a short outage on a feed with no numbers", 845, { feed: "hyperliquid", faults: ["outage"] }],
  ["a line that the recorder's converter could not read", 876, { source: "parquet", faults: ["cut"] }],
  ["a reconnect in recorder Parquet whose holes are all explained", 198, { source: "parquet", feed: "kalshi" }],
  ["a last raw file that the converter never saw", 496, { source: "parquet", feed: "kraken" }],
  ["a stream's first file, with stamps from before midnight", 775, { faults: ["file"] }],
])("puts in incidents %s", async (_, seed, expected) => {
  const root = tempFolder();
  const schedule = await recordSchedule(seed, join(root, "raw"));
  expect(schedule).toMatchObject(expected);
  const { book, trades } = await compare(join(root, "workspace/canonical"), schedule, await publish(root, schedule));
  expect([book.sound + trades.sound < book.moments + trades.moments, book.wrong, trades.wrong]).toEqual([true, [], []]);
});

it(`has no wrong moment outside incidents in ${SCHEDULES} schedules`, {
  timeout: 60_000 + SCHEDULES * 10_000,
}, async () => {
  const totals = {};
  const breaches = [];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++) {
    const root = tempFolder();
    // One seed's error must not cost a long run the others.
    const schedule = await recordSchedule(seed, join(root, "raw")).catch(
      (error) => void breaches.push(`seed ${seed}: ${error.stack}`),
    );
    const promoted =
      schedule && (await publish(root, schedule).catch((error) => void breaches.push(`seed ${seed}: ${error.stack}`)));
    if (!promoted) continue;
    const about = `seed ${seed}, ${schedule.feed} from ${schedule.source} with ${schedule.faults}`;
    if (promoted.length < schedule.dates.length) breaches.push(`${about}: a day could not be released`);
    if (promoted.length === 0) continue;
    for (const [table, tally] of Object.entries(await compare(join(root, "workspace/canonical"), schedule, promoted))) {
      if (tally.wrong.length > 0) breaches.push(`${about}: ${tally.wrong.length} wrong, first ${tally.wrong[0]}`);
      for (const key of [table, `${table} of ${schedule.feed}`]) {
        totals[key] ??= { moments: 0, wrong: 0, sound: 0, covered: 0 };
        for (const name in totals[key]) totals[key][name] += tally[name].length ?? tally[name];
      }
    }
    if (process.env.KEEP) cpSync(root, process.env.KEEP, { recursive: true });
    rmSync(root, { recursive: true });
  }
  if (process.env.SCHEDULES) console.table(totals);
  expect(breaches.join("\n")).toBe("");
  if (SCHEDULES < 18) return;
  // Marking everything is no answer.
  expect(totals.trades.covered / totals.trades.sound).toBeLessThan(0.1);
  expect(totals.book.covered / totals.book.sound).toBeLessThan(0.5);
});
