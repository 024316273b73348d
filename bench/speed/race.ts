import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import type { SampleFeed } from "../../test/sample/dialects.js";
import { openDuckDb, quoted } from "../duckdb.js";
import { CLI, inScratch, type Measured, measure, median, peak, rounded } from "../measure.js";
import { DATE, type Day, makeDay, rawFilesOf, runArgs } from "./days.js";
import type { RacedFeed } from "./peer-feeds.js";

const PEER = fileURLToPath(new URL("./peer.js", import.meta.url));

const feedOf = (day: RacedFeed): SampleFeed => day.replace(/-books$/, "") as SampleFeed;

/** Gunzip alone, in CPU seconds: nothing that reads these files can cost less. */
function floorOf(day: Day): { seconds: number; mb: number } {
  const before = process.cpuUsage();
  const bytes = rawFilesOf(day).reduce(
    (sum, file) => sum + gunzipSync(readFileSync(file), { chunkSize: 2 ** 20 }).length,
    0,
  );
  return { seconds: process.cpuUsage(before).user / 1e6, mb: Math.round(bytes / 1e6) };
}

function summary(pairs: readonly Measured[][]): Record<string, number> {
  const [ours, peer] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
  return {
    s: rounded(median(ours).seconds),
    "CPU s": rounded(median(ours).cpu),
    MB: peak(ours),
    "DuckDB s": rounded(median(peer).seconds),
    "DuckDB MB": peak(peer),
    ratio: rounded(median(peer).seconds / median(ours).seconds),
  };
}

/** A time counts only if both sides wrote the same number of trades. */
async function runPair(feed: RacedFeed, day: Day, scratch: string): Promise<Measured[]> {
  const [ours, theirs] = [join(scratch, "ours"), join(scratch, "peer")];
  const pair = [measure([CLI, ...runArgs(day.root, ours)]), measure([PEER, feed, day.folder, theirs])];
  const query = await openDuckDb();
  const trades = (glob: string) => query(`select count(*) from ${quoted(glob)}`);
  assert.deepEqual(await trades(`${ours}/canonical/trades/**/*.parquet`), await trades(`${theirs}/trades.parquet`));
  return pair;
}

/** From a promoted day's history: the seconds of validate, normalize and promote. */
function stageSeconds(feed: RacedFeed, day: Day, workspace: string): number[] {
  const id = `${feedOf(feed)}/crypto/${DATE}`;
  measure([CLI, "run", day.root, "--workspace", workspace, "--to", DATE]);
  const { history } = JSON.parse(measure([CLI, "show", id, "--workspace", workspace, "--json"]).stdout);
  const [start, ...ends] = ["in_validation", "validated", "normalized", "promoted"].map((reached) =>
    Date.parse(history.find(({ state }: { state: string }) => state === reached).at),
  );
  return ends.map((end, stage) => rounded((end - (ends[stage - 1] ?? start)) / 1000));
}

/** Races `check` and `run` against DuckDB, in turns. */
export async function race(feeds: readonly RacedFeed[], lines: number, runs: number): Promise<void> {
  const [checked, ran]: Record<string, object>[] = [{}, {}];
  for (const feed of feeds) {
    const isBooks = feed !== feedOf(feed);
    const day = makeDay(isBooks ? "books" : "plain", {
      feed: feedOf(feed),
      lines,
      ...(isBooks && { bookShare: 0.9, depth: 10 }),
    });
    const [checks, whole]: Measured[][][] = [[], []];
    for (let run = 0; run < runs; run++) {
      checks.push([measure([CLI, "check", day.folder, "--json"]), measure([PEER, feed, day.folder])]);
      whole.push(await inScratch((scratch) => runPair(feed, day, scratch)));
    }
    assert.equal(
      JSON.parse(checks[0][0].stdout).lines.total,
      Number(JSON.parse(checks[0][1].stdout.split("\n")[0]).total),
    );
    const floor = floorOf(day);
    const [validate, normalize, promote] = await inScratch((scratch) => stageSeconds(feed, day, scratch));
    checked[feed] = { "raw MB": floor.mb, ...summary(checks), "gunzip CPU s": rounded(floor.seconds) };
    ran[feed] = { ...summary(whole), validate, normalize, promote };
  }
  console.log(`check, ${lines} lines`);
  console.table(checked);
  console.log(`run, ${lines} lines`);
  console.table(ran);
}
