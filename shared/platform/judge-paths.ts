import { statSync } from "node:fs";
import { basename } from "node:path";
import { UsageError } from "../base/errors.js";
import { isDate } from "../base/time.js";
import { compareText } from "../base/wording.js";
import type { Recording } from "../input/listing/recording.js";
import { assessJoined } from "../join/day.js";
import type { AssessOptions } from "../judge/assess.js";
import type { Config } from "../judge/config/config.js";
import { type ClosingState, closingText, parseClosing } from "../judge/state/closing-state.js";
import { dayAfter } from "../model/identity.js";
import type { Report } from "../model/report.js";
import { openDay } from "./paths.js";
import { isBucketUrl } from "./raw.js";
import type { Workers } from "./threads/workers.js";
import { openUptimeSource } from "./uptime.js";

export interface PathOptions extends Partial<Pick<AssessOptions, "now" | "waived" | "progress">> {
  config: Config;
  feed?: string | undefined;
  /** They are closed afterwards. */
  workers: Workers;
}

/** Judges a dataset folder or loose captures, outside any workspace. */
export async function judgePaths(paths: readonly string[], options: PathOptions): Promise<Report> {
  const [report] = await judgeInTurn([await openDay(paths, options.feed, options.config)], options);
  return report;
}

/** The same, or several datasets' folders. Their reports come in order of id, and consecutive days are chained. */
export async function judgeDays(paths: readonly string[], options: PathOptions): Promise<Report[]> {
  const isFolder = (path: string): boolean =>
    isBucketUrl(path) ? isDate(basename(path)) : statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  if (paths.length < 2 || !paths.every(isFolder)) return [await judgePaths(paths, options)];
  const days = new Map<string, Recording[]>();
  for (const path of new Set(paths)) {
    const recordings = await openDay([path], options.feed, options.config);
    const id = recordings[0].identity?.id;
    if (!id)
      throw new UsageError(`${path} is not a folder {feed}/{stream}/{date}: check it on its own, or name its files`);
    if (days.has(id)) throw new UsageError(`${path} holds ${id}, and so does another of the folders: give one of them`);
    days.set(id, recordings);
  }
  return judgeInTurn(
    [...days].sort(([a], [b]) => compareText(a, b)).map(([, recordings]) => recordings),
    options,
  );
}

async function judgeInTurn(days: readonly Recording[][], options: PathOptions): Promise<Report[]> {
  const { config, workers, now = new Date(), waived, progress } = options;
  const reports: Report[] = [];
  try {
    const metrics = await openUptimeSource(config.uptimeFile);
    let opening: ClosingState | undefined;
    for (const [index, recordings] of days.entries()) {
      const day = await assessJoined(recordings, { config, workers, metrics, now, waived, progress, opening });
      const next = days[index + 1]?.[0].identity?.id;
      const closing = next && dayAfter(next, -1) === recordings[0].identity?.id ? day.closing() : undefined;
      // Through its stored form, so that `check` and `run` open a day from the very same state.
      opening = closing && parseClosing(closingText(closing));
      reports.push(day.report);
    }
    return reports;
  } finally {
    await workers.close();
  }
}
