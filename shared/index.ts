import { UsageError } from "./base/errors.js";
import { SOURCE_CHOICES, type SourceChoice } from "./input/listing/source.js";
import { BUILT_IN, type Extension, extend } from "./judge/catalog.js";
import { configOf, loadConfig } from "./judge/config/config.js";
import type { ConfigFile } from "./judge/config/schema.js";
import type { Report } from "./model/report.js";
import { judgePaths } from "./platform/judge-paths.js";
import { Workers } from "./platform/threads/workers.js";

/** The library: what `import ... from "tickgate"` gives. */

export interface JudgeOptions extends Extension {
  /** The feed of loose captures. A dataset's folder names its own. */
  feed?: string;
  source?: SourceChoice;
  /** The path of a YAML or JSON config, or what such a file would hold. */
  config?: string | ConfigFile;
  /** The most worker threads to start. With 0, all work stays on the calling thread. */
  threads?: number;
}

/**
 * Judges a dataset folder, or loose captures, and writes nothing. Bad data is a finding in the report. A wrong path
 * or option throws a `UsageError`.
 */
export async function judge(paths: string | readonly string[], options: JudgeOptions = {}): Promise<Report> {
  const { feed, source, checks, venues, recorders, config: given } = options;
  if (source && !SOURCE_CHOICES.includes(source)) {
    throw new UsageError(`unknown source "${source}": the sources are ${SOURCE_CHOICES.join(", ")}`);
  }
  const catalog = extend(BUILT_IN, { checks, venues, recorders }, "the options");
  // A recorder that code has passed exists on the calling thread alone.
  const threads = recorders?.length ? 0 : options.threads;
  const config = await (typeof given === "object"
    ? configOf(given, "the config", ".", catalog)
    : loadConfig(given, catalog));
  return judgePaths([paths].flat(), { config: config.withSource(source), feed, workers: new Workers(threads) });
}

export * from "./input/recorders/toolkit.js";
export * from "./judge/checks/toolkit.js";
export type { DayFilter } from "./research/days.js";
export type { DayIncident } from "./research/incidents.js";
export * from "./research/reader.js";
export * from "./venues/toolkit.js";
export type { ConfigFile, Extension, Report, SourceChoice };
export { UsageError };
