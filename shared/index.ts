import { BUILT_IN, type Extension, extend } from "./catalog.js";
import { configOf, loadConfig } from "./config/config.js";
import type { ConfigFile } from "./config/schema.js";
import { SOURCE_CHOICES, type SourceChoice } from "./dataset/source.js";
import { UsageError } from "./errors.js";
import { judgePaths } from "./judge-paths.js";
import type { Report } from "./lifecycle/report.js";
import { Workers } from "./work/workers.js";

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
  const { feed, source, threads, checks, venues, config: given } = options;
  if (source && !SOURCE_CHOICES.includes(source)) {
    throw new UsageError(`unknown source "${source}": the sources are ${SOURCE_CHOICES.join(", ")}`);
  }
  const catalog = extend(BUILT_IN, { checks, venues }, "the options");
  const config = await (typeof given === "object"
    ? configOf(given, "the config", ".", catalog)
    : loadConfig(given, catalog));
  return judgePaths([paths].flat(), { config: config.withSource(source), feed, workers: new Workers(threads) });
}

export { ADD, ASK, BID, BUY, CLEAR, SELL, SET } from "./canonical/tables.js";
export type { Check, Limit, Meter, Scan, Verdict } from "./checks/check.js";
export { amount, anyWarns, defineCheck, duration, grade, gradeAny, rate, skip } from "./checks/check.js";
export { shown, spotOf } from "./checks/market/evidence.js";
export { replayedBooks } from "./checks/market/replayed-books.js";
export { Tally } from "./checks/market/tally.js";
export type { CheckResult, Incident, Sample, Status } from "./checks/result.js";
export { Samples } from "./checks/samples.js";
export { decimalText } from "./columns/decimal.js";
export type { Batch } from "./decode/batch.js";
export type { Cell } from "./decode/cell.js";
export * as fields from "./venues/fields.js";
export * as recorder from "./venues/recorder.js";
export type { BookRules, Frame, Message, Traits, Venue } from "./venues/venue.js";
export { control, data, emptyAt } from "./venues/venue.js";
export type { ConfigFile, Extension, Report, SourceChoice };
export { UsageError };
