import { type AssessOptions, assess } from "../judge/assess.js";
import type { Config } from "../judge/config/config.js";
import type { Report } from "../model/report.js";
import { openPaths } from "./paths.js";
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
  const { config, feed, workers, now = new Date(), waived, progress } = options;
  const recording = await openPaths(paths, feed, config.catalog.venues);
  const metrics = await openUptimeSource(config.uptimeFile);
  return assess(recording, { config, workers, metrics, now, waived, progress }).finally(() => workers.close());
}
