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

// All that a built-in check uses is here, so that a user's module can do the same.
export { grown } from "./base/bytes.js";
export * from "./base/numbers.js";
export * from "./base/time.js";
export * from "./base/windows.js";
export { clipped, compareText, count, counted, lasting, listed, percent } from "./base/wording.js";
export { isParquet, isRawLines, unzippedName } from "./input/listing/files.js";
export { judgeFiles } from "./input/listing/integrity.js";
export { passedOver } from "./input/listing/source.js";
export { FAULT_KINDS } from "./judge/book/trust.js";
export * from "./judge/checks/check.js";
export * from "./judge/checks/incidents.js";
export { AgainstQuotes } from "./judge/checks/market/against-quotes.js";
export * from "./judge/checks/market/envelopes.js";
export * from "./judge/checks/market/evidence.js";
export { Prints } from "./judge/checks/market/prints.js";
export { replayedBooks } from "./judge/checks/market/replayed-books.js";
export * from "./judge/checks/market/tally.js";
export { extent } from "./judge/checks/meters/extent.js";
export { fieldIssues } from "./judge/checks/meters/field-issues.js";
export { lineTimes } from "./judge/checks/meters/line-times.js";
export * from "./judge/checks/meters/pulse.js";
export { NO_TIMES, SLOT, slots } from "./judge/checks/meters/slots.js";
export { Widest } from "./judge/checks/meters/widest.js";
export { Samples } from "./judge/checks/samples.js";
export { rowsByType } from "./judge/checks/structure/record-counts.js";
export { quietIn } from "./judge/config/quiet-hours.js";
export { EARLY, LATE, REDELIVERED, RESET } from "./judge/ledger/recorder-sequence.js";
export type { Batch, MarketRows } from "./model/batch.js";
export {
  CONTROL,
  DATA,
  DUPLICATE,
  EMPTY,
  FROM_SNAPSHOT,
  INVALID,
  LIVE,
  OTHER,
  RESTART,
  UNKNOWN,
} from "./model/batch.js";
export type { Cell } from "./model/cell.js";
export { decimalText } from "./model/columns/decimal.js";
export * as recorder from "./model/converted.js";
export * as fields from "./model/fields.js";
export type { CheckResult, Incident, Sample, Status } from "./model/result.js";
export { worse } from "./model/result.js";
export { ADD, AFFECTED, ASK, BID, BUY, CLEAR, SELL, SET } from "./model/tables.js";
export type { BookRules, Frame, Message, Traits, Venue } from "./model/venue.js";
export { control, data, emptyAt, other } from "./model/venue.js";
export * from "./model/verdict.js";
export type { ConfigFile, Extension, Report, SourceChoice };
export { UsageError };
