import { UsageError } from "../../base/errors.js";
import { dayWindow, MINUTE, SECOND, toDate, toIso, toMicros, type Window } from "../../base/time.js";
import { counted } from "../../base/wording.js";
import type { Report } from "../../model/report.js";
import { marketRows } from "../../model/report.js";
import type { Recording } from "./recording.js";

/** Data that comes this near to both midnights is a whole day's. */
const NEAR = 15 * MINUTE;

export interface WrittenManifest {
  feed: string;
  date: string;
  format: "jsonl";
  files: { name: string; records: number }[];
  window?: { start: string; end: string };
}

/** The part of the day that the data spans, in whole seconds. Undefined if that is all of it. */
function partOfDay(span: Window, day: Window): WrittenManifest["window"] {
  if (span.start <= day.start + NEAR && span.end >= day.end - NEAR) return undefined;
  const start = Math.max(day.start, Math.floor(span.start / SECOND) * SECOND);
  const end = Math.min(day.end, (Math.floor(span.end / SECOND) + 1) * SECOND);
  return { start: toIso(start), end: toIso(end) };
}

/** The manifest for loose captures that have been read. With no `date`, it is that of their data. */
export function manifestFor(
  { feed, files }: Recording,
  report: Report,
  options: { date?: string; wholeDay?: boolean },
): WrittenManifest {
  const damaged = files.find(({ damage }) => damage);
  if (damaged) throw new UsageError(`the lines of ${damaged.name} cannot be counted: ${damaged.damage}`);
  if (marketRows(report) === 0) {
    throw new UsageError(`there is no ${feed} data in these ${counted(report.lines.total, "line")}: is --feed right?`);
  }
  const span = report.window && { start: toMicros(report.window.start), end: toMicros(report.window.end) };
  const date = options.date ?? (span && toDate((span.start + span.end) / 2));
  if (!date) throw new UsageError("no message has a time: put the files in a folder {feed}/{stream}/{date}");
  const day = dayWindow(date);
  if (span && (span.end < day.start || span.start >= day.end)) {
    throw new UsageError(`the data runs from ${toIso(span.start)} to ${toIso(span.end)}, and none of it is of ${date}`);
  }
  return {
    feed,
    date,
    format: "jsonl",
    files: files.map(({ name, records }) => ({ name, records })),
    window: span && !options.wholeDay ? partOfDay(span, day) : undefined,
  };
}
