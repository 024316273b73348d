import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { Report } from "../../shared/model/report.js";
import { archive } from "../../shared/sample/archive.js";
import { sampleDay } from "../../test/sample/day.js";
import { openDuckDb } from "../duckdb.js";
import { CLI, type Measured, measure, median, peak, rounded } from "../measure.js";
import { CONVERSIONS, type Feed } from "./conversions.js";
import { convertDay } from "./convert.js";

// Races `tickgate check` against DuckDB on a day of the recorder's Parquet. Days are kept in --dir for the next race.
// Usage: npm run bench:parquet -- [feeds] [--lines 2000000] [--runs 3] [--file-minutes 60] [--dir <folder>]

const DATE = "2026-07-01";
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    lines: { type: "string", default: "2000000" },
    runs: { type: "string", default: "3" },
    "file-minutes": { type: "string", default: "60" },
    dir: { type: "string", default: join(tmpdir(), "tickgate-bench-parquet") },
  },
});

const PEER = fileURLToPath(new URL("./peer.js", import.meta.url));

async function makeDay(feed: Feed, lines: number, rotationMinutes: number): Promise<string> {
  const root = join(values.dir, `${lines}-lines-${rotationMinutes}-minutes`);
  const folder = join(root, feed, "crypto", DATE);
  if (existsSync(join(folder, "parquet-manifest.json"))) return folder;
  console.error(`making ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  // Only Polymarket's books are converted, so the other days have just enough of them to move the quotes.
  const bookShare = feed === "polymarket" ? 0.6 : 0.05;
  const day = sampleDay({ feed, date: DATE, lines, instruments: 200, bookShare, older: feed === "kalshi" });
  archive(day, { root, feed, date: DATE, rotationMinutes, gzipLevel: 1 });
  await convertDay(await openDuckDb(), folder, { feed, date: DATE });
  return folder;
}

const results: Record<string, object> = {};
for (const feed of positionals.length > 0 ? positionals : Object.keys(CONVERSIONS)) {
  if (!Object.hasOwn(CONVERSIONS, feed)) throw new Error(`the feeds are ${Object.keys(CONVERSIONS).join(", ")}`);
  const folder = await makeDay(feed as Feed, Number(values.lines), Number(values["file-minutes"]));
  const [ourRuns, peerRuns]: Measured[][] = [[], []];
  for (let run = 0; run < Number(values.runs); run++) {
    ourRuns.push(measure([CLI, "check", folder, "--json"]));
    peerRuns.push(measure([PEER, feed, folder]));
  }
  const [ours, peer] = [median(ourRuns), median(peerRuns)];
  const report: Report = JSON.parse(ours.stdout);
  const rows = report.raw_files.reduce((sum, { lines }) => sum + (lines ?? 0), 0);
  results[feed] = {
    rows,
    "file MB": Math.round(readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 1e6),
    status: report.status,
    "check s": rounded(ours.seconds),
    "CPU s": rounded(ours.cpu),
    "peak MB": peak(ourRuns),
    "M rows/s": rounded(rows / ours.seconds / 1e6),
    "DuckDB s": rounded(peer.seconds),
    "DuckDB CPU s": rounded(peer.cpu),
    "DuckDB MB": peak(peerRuns),
    "speed ratio": rounded(peer.seconds / ours.seconds),
  };
}
console.table(results);
