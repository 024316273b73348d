import { parseArgs } from "node:util";
import { sumOf } from "../../shared/base/numbers.js";
import { usableCpus } from "../../shared/platform/threads/cpus.js";
import { archive } from "../../shared/sample/archive.js";
import { FUNCTIONS, Functions, functionOf } from "../../test/functions/functions.js";
import { Cloud } from "../../test/functions/servers/cloud.js";
import { Subscriptions } from "../../test/functions/subscriptions.js";
import { type DayOptions, sampleDay } from "../../test/sample/day.js";
import { CLI, inScratch, measure, rounded } from "../measure.js";
import { DATE } from "../speed/days.js";

/**
 * Times one day through the four HTTP handlers, each in its own process, against `tickgate run`.
 *
 * The stand-in servers live in this process and share the processors with the handlers. Their CPU time, spread over
 * the processors, is what they add at the least, and that is what is taken off. Cold is the first day that a function
 * handles, and includes loading all but the Functions Framework.
 */

const NOW = "2026-08-01T06:00:00Z";

const { values } = parseArgs({
  options: {
    feed: { type: "string", default: "kalshi" },
    lines: { type: "string", default: "2000000" },
    runs: { type: "string", default: "3" },
  },
});
const cloud = await Cloud.start();

async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

const local = (root: string): Promise<number> =>
  inScratch((workspace) => measure([CLI, "run", root, "--workspace", workspace, "--now", NOW]).seconds);

async function deployed(root: string, functions: Record<string, Functions>): Promise<Record<string, number>> {
  cloud.reset();
  cloud.upload(root);
  const stages: Record<string, number> = {};
  const subscriptions = new Subscriptions(cloud.pubsub, async (message) => {
    const name = functionOf(message);
    const seconds = await secondsOf(async () => {
      if (!(await functions[name].push(message))) throw new Error(functions[name].output("stderr"));
    });
    stages[name] = (stages[name] ?? 0) + seconds;
    return true;
  });
  const cpu = async (): Promise<number> => sumOf(await Promise.all(Object.values(functions).map((one) => one.cpu())));
  const cpuBefore = await cpu();
  const before = process.cpuUsage();
  const wall = await secondsOf(() => subscriptions.tick().drain());
  const { user, system } = process.cpuUsage(before);
  const [outcome] = cloud.pubsub.on("outcomes");
  if (outcome?.state !== "promoted") throw new Error(`the day was not promoted: ${JSON.stringify(outcome)}`);
  const servers = (user + system) / 1e6;
  return {
    ...stages,
    wall,
    "handlers' CPU": (await cpu()) - cpuBefore,
    "servers' CPU": servers,
    net: wall - servers / usableCpus(),
  };
}

async function coldAndWarm(root: string): Promise<Record<string, number>[]> {
  const functions: Record<string, Functions> = {};
  try {
    for (const name of FUNCTIONS) {
      functions[name] = await Functions.start({ names: [name] });
      await functions[name].setClock(NOW);
    }
    return [await deployed(root, functions), await deployed(root, functions)];
  } finally {
    await Promise.all(Object.values(functions).map((started) => started.kill()));
  }
}

const median = (numbers: number[]): number => rounded(numbers.sort((a, b) => a - b)[numbers.length >> 1]);

await inScratch(async (root) => {
  const feed = values.feed as DayOptions["feed"];
  archive(sampleDay({ feed, date: DATE, lines: Number(values.lines) }), { root, feed, date: DATE });
  const runs: Record<string, number>[][] = [];
  for (let run = 0; run < Number(values.runs); run++) {
    const seconds = await local(root);
    runs.push(
      (await coldAndWarm(root)).map((times) => ({ ...times, local: seconds, "net / local": times.net / seconds })),
    );
  }
  const row = (index: number) =>
    Object.fromEntries(Object.keys(runs[0][index]).map((key) => [key, median(runs.map((run) => run[index][key]))]));
  console.log(`${values.lines} ${feed} lines on ${usableCpus()} CPUs: seconds, median of ${values.runs}`);
  console.table({ cold: row(0), warm: row(1) });
}).finally(() => cloud.stop());
