import { join } from "node:path";
import type { Feed } from "../../../../bench/parquet/conversions.js";
import { convertDay } from "../../../../bench/parquet/convert.js";
import { archive } from "../../../../shared/sample/archive.js";
import { type DayOptions, renumbered, type SampleLine, sampleDay } from "../../../sample/day.js";
import { DATE } from "../../../support/dataset.js";
import { query } from "../../../support/duckdb.js";
import { tempFolder } from "../../../support/folder.js";

export interface ConvertedDay extends Partial<DayOptions> {
  feed: Feed;
  keepLines?: boolean;
  edit?(lines: SampleLine[]): SampleLine[];
}

/** A sample day that DuckDB has converted as the recorder would, in two files a type. */
export async function convertedDay({ keepLines, edit = (lines) => lines, ...options }: ConvertedDay) {
  const root = tempFolder();
  const { feed } = options;
  const lines = edit([...sampleDay({ date: DATE, lines: 1500, ...options })]);
  const folder = archive(lines, { root, feed, date: DATE, rotationMinutes: 720 });
  await convertDay(query, folder, { feed, date: DATE, keepLines });
  return { root, folder, lines, file: (name: string) => join(folder, name) };
}

// Today's connectors publish none of these. The converter has no type for them, and so would count them as lost.
const UNPUBLISHED = ["pong", "heartbeat", "method", "result", "bookTicker", "depthSnapshot", "depthUpdate"];
export const asPublished = (lines) => renumbered(lines.filter(({ type }) => !UNPUBLISHED.includes(type)));
