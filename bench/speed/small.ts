import { pathToFileURL } from "node:url";
import { CLI, inScratch, type Measured, measure, median, rounded } from "../measure.js";
import { makeDay, makeStreams, runArgs } from "./days.js";

const [LINES, BACKFILL_DAYS, STREAMS] = [10_000, 200, 10];
const LIBRARY = new URL("../shared/index.js", pathToFileURL(CLI));

const row = ({ seconds, cpu, mb }: Measured) => ({ s: rounded(seconds), "cores busy": rounded(cpu / seconds), MB: mb });

/** Times what start-up and fixed costs decide: one small day, and many. */
export async function small(runs: number): Promise<void> {
  const timed = (args: string[]) => row(median(Array.from({ length: runs }, () => measure(args))));
  const day = makeDay("small", { feed: "kalshi", lines: LINES });
  const root = makeStreams("backfill", STREAMS, { feed: "kalshi", lines: LINES, days: BACKFILL_DAYS / STREAMS });
  const judge = `await (await import(${JSON.stringify(LIBRARY)})).judge(process.argv[1])`;
  console.table({
    "check, 10,000 lines": timed([CLI, "check", day.folder]),
    "the library, 10,000 lines": timed(["--input-type=module", "--eval", judge, day.folder]),
    "run, 10,000 lines": row(await inScratch((scratch) => measure([CLI, ...runArgs(day.root, scratch)]))),
    "run, 200 such days of 10 streams": row(await inScratch((scratch) => measure([CLI, ...runArgs(root, scratch)]))),
  });
}
