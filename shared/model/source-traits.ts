import type { Report } from "./report.js";
import type { Sample } from "./result.js";
import type { Verdict } from "./verdict.js";

/** The ledger's counts. They are whole by the time a check judges. */
export interface LineTally {
  readonly lines: Report["lines"];
  /** A message type's lines, and the elements in them. A line goes by its first message. */
  ofType(type: string): { lines: number; elements: number };
}

/** A check's own verdict, and what a recorder needs to judge the same thing by its own files. */
export interface Audit {
  of: "files" | "fields" | "versions" | "lines";
  own(): Verdict;
  /** For `lines`: the check's limits, and its evidence of rows that cannot be kept. */
  limits?: Record<"warn" | "fail", number>;
  invalid?: readonly Sample[];
}

/** What the files that are read can tell. No check asks which recorder or source they are. */
export interface SourceTraits {
  /** Prices were rounded to cents, and sizes to whole contracts. */
  isRounded: boolean;
  /** Messages with no shard may be of several subscriptions. */
  mixesSubscriptions: boolean;
  /** Why holes in the recorder's numbers say nothing here, if they do not. */
  whyHolesAreMoot: string | undefined;
  /** How many files a manifest lists, and whether one counts their lines though it lists none. */
  listedFiles: number;
  isCounted: boolean;
  /** Lines that the recorder numbered and these files leave out, of one type or of all. Undefined if nothing counts them. */
  omitted(type?: string): number | undefined;
  /** How many of those were left out because they could not be read, and so are lost. */
  lost(): number;
  /** The check's own verdict, unless the recorder's files have more to say, or say it in its place. */
  audit(audit: Audit): Verdict;
}
