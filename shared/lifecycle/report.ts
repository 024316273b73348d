import { z } from "zod";
import { checkResult, incident, STATUSES } from "../checks/result.js";
import { TickgateError } from "../errors.js";
import { findStored, jsonBytes, sha256, writeNamedByContent } from "../platform/objects.js";
import type { ObjectReader, ObjectStore } from "../platform/ports.js";
import { type DatasetState, lineCounts } from "./state.js";

export const REPORT_FORMAT = 1;

/** A raw file as it was judged. */
export const rawFile = z.object({
  name: z.string(),
  size: z.number(),
  generation: z.string(),
  sha256: z.string().nullable(),
  /** The `source_line` of the file's first line. This and `lines` are null for a manifest. */
  first_line: z.number().nullable(),
  lines: z.number().nullable(),
});
export type RawFile = z.infer<typeof rawFile>;

const report = z.object({
  format: z.literal(REPORT_FORMAT),
  /** Null for loose captures. */
  dataset: z.string().nullable(),
  feed: z.string(),
  source: z.enum(["jsonl", "parquet", "both"]),
  /** Set where the source is Parquet by choice, with raw lines beside it. */
  raw_lines_unread: z.boolean().optional(),
  status: z.enum(STATUSES),
  checks: z.array(checkResult),
  lines: lineCounts,
  /** Rows per canonical table, and per message type. */
  rows: z.record(z.string(), z.number()),
  rows_by_type: z.record(z.string(), z.number()),
  window: z.object({ start: z.string(), end: z.string() }).nullable(),
  /** The latest exchange or receive time. */
  recorded_until: z.string().nullable(),
  /** Null when no row has a time. */
  rows_in_window: z.number().nullable(),
  /** Live rows in each 15 minutes of the window. */
  activity: z.array(z.number()),
  incidents: z.array(incident),
  raw_files: z.array(rawFile),
  judged_at: z.string(),
  product_version: z.string(),
  policy_hash: z.string(),
});

export type Report = z.infer<typeof report>;

/** A report is named by its content, so rival attempts never write over each other. Returns the name. */
export async function storeReport(work: ObjectStore, state: DatasetState, document: Report): Promise<string> {
  const bytes = jsonBytes(document);
  const name = `reports/${state.id}/revision-${state.revision}-${sha256(bytes).slice(0, 16)}.json`;
  await writeNamedByContent(work, name, bytes);
  return name;
}

/** Promote keeps a published revision's report in canonical storage too, where it is as safe as the record. */
export const keptReportName = (name: string): string => `_${name}`;

type Stores = Record<"work" | "canonical", ObjectReader>;

/** Undefined if no copy of it is left that can be read. */
export const findReport = async ({ work, canonical }: Stores, name: string): Promise<Report | undefined> =>
  (await findStored(work, name, report)) ?? findStored(canonical, keptReportName(name), report);

export async function loadReport(stores: Stores, name: string): Promise<Report> {
  const found = await findReport(stores, name);
  if (found) return found;
  throw new TickgateError("stored_format", `the report ${name} is gone or cannot be read: a replay writes a new one`);
}
