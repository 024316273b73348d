import { existsSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MANIFEST } from "../../shared/input/listing/files.js";
import { archive, byDay } from "../../shared/sample/archive.js";
import { sampleDay } from "../../test/sample/day.js";
import type { DayOptions } from "../../test/sample/plan.js";
import { DAY_MS } from "../../test/sample/plan.js";

export const DATE = "2026-07-01";

/** Days are slow to make, so they are kept here for the next run. */
export const DAYS = process.env.BENCH_DAYS ?? join(tmpdir(), "tickgate-bench-days");

export interface DayShape extends Omit<DayOptions, "date"> {
  date?: string;
  rotationMinutes?: number;
  /** Writes each frame in another way. */
  restyle?(frame: string): string;
}

export interface Day {
  root: string;
  folder: string;
}

export function makeDay(name: string, { rotationMinutes = 15, restyle, date = DATE, ...options }: DayShape): Day {
  const root = join(DAYS, `${name}-${options.feed}-${options.lines}`);
  const folder = join(root, options.feed, "crypto", date);
  if (existsSync(join(folder, MANIFEST))) return { root, folder };
  // Polymarket's feed is mostly books. The others are usually recorded as quotes and trades.
  const usual = options.feed === "polymarket" ? { bookShare: 0.9 } : { books: options.bookShare !== undefined };
  function* lines() {
    for (const line of sampleDay({ instruments: 200, ...(!options.realistic && usual), date, ...options })) {
      yield restyle ? { ...line, text: restyle(line.text) } : line;
    }
  }
  rmSync(folder, { recursive: true, force: true });
  archive(lines(), { root, feed: options.feed, date, rotationMinutes });
  return { root, folder };
}

export const rawFilesOf = ({ folder }: Day): string[] =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".gz") ? join(folder, name) : []));

/** The morning after, so that no later day is taken for absent. */
export const runArgs = (root: string, workspace: string): string[] => [
  ...["run", root, "--workspace", workspace, "--json"],
  ...["--now", "2026-07-02T06:00:00Z"],
];

/** A raw root of streams that each run on for `days`, up to `DATE`. */
export function makeStreams(
  name: string,
  streams: number,
  options: Omit<DayOptions, "date"> & { days: number },
): string {
  const { feed, days, lines } = options;
  const root = join(DAYS, `${name}-${feed}-${lines}-${streams}x${days}`);
  if (existsSync(join(root, feed, `s${streams}`, DATE, MANIFEST))) return root;
  const first = new Date(Date.parse(DATE) - (days - 1) * DAY_MS).toISOString().slice(0, 10);
  for (let seed = 1; seed <= streams; seed++) {
    for (const [date, own] of byDay(sampleDay({ instruments: 200, ...options, date: first, seed }), first, days)) {
      archive(own, { root, feed, date, stream: `s${seed}` });
    }
  }
  return root;
}
