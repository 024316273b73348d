import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MILLISECOND, toDate } from "../base/time.js";
import { MANIFEST } from "../input/listing/files.js";
import type { SampleLine } from "./day.js";
import { GzipFile } from "./gzip-file.js";
import { DAY_MS } from "./plan.js";

const LATENCY_MS = 40;

export interface ArchiveOptions {
  root: string;
  feed: string;
  date: string;
  stream?: string;
  /** How long a file stays open. */
  rotationMinutes?: number;
  /** From 0, which is quickest, to 9. */
  gzipLevel?: number;
}

/** A line as the recorder writes it, with its stamps before the frame's last brace. */
export function stamped({ text, ms, seq, latency = LATENCY_MS }: SampleLine): string {
  const brace = text.length - (text.endsWith("}]") ? 2 : 1);
  if (text[brace] !== "}") return text;
  return `${text.slice(0, brace)},"_received_at":${(ms + latency) * MILLISECOND},"_nats_seq":${seq}${text.slice(brace)}`;
}

/** Writes lines as the recorder's archiver does, in rotated gzip files with a manifest. Returns the folder. */
export function archive(lines: Iterable<SampleLine>, options: ArchiveOptions): string {
  const { root, feed, date, stream = "crypto", rotationMinutes = 60 } = options;
  const folder = join(root, feed, stream, date);
  mkdirSync(folder, { recursive: true });
  const files: { name: string; records: number }[] = [];
  const [midnight, rotation] = [Date.parse(date), rotationMinutes * 60_000];
  let open: GzipFile | undefined;
  let opened = midnight;
  for (const line of lines) {
    const ms = Math.min(line.ms, midnight + DAY_MS - 1);
    if (!open || ms >= opened + rotation) {
      open?.close();
      opened = ms - ((ms - midnight) % rotation);
      const name = `${new Date(opened).toISOString().slice(11, 16).replace(":", "")}.jsonl.gz`;
      open = new GzipFile(join(folder, name), options.gzipLevel);
      files.push({ name, records: 0 });
    }
    open.write(`${stamped(line)}\n`);
    files[files.length - 1].records++;
  }
  open?.close();
  writeFileSync(join(folder, MANIFEST), JSON.stringify({ feed, date, format: "jsonl", files }, null, 2));
  return folder;
}

export const receivedAt = ({ ms, latency = LATENCY_MS }: SampleLine): number => ms + latency;

/** The lines of a run of days, by the date of each. The archiver turns to a new day by its own clock. */
export function byDay(lines: Iterable<SampleLine>, first: string, days: number): [string, SampleLine[]][] {
  const midnight = Date.parse(first);
  const split = Array.from({ length: days }, (_, day): [string, SampleLine[]] => [
    toDate((midnight + day * DAY_MS) * MILLISECOND),
    [],
  ]);
  let day = 0;
  for (const line of lines) {
    while (day + 1 < days && receivedAt(line) >= midnight + (day + 1) * DAY_MS) day++;
    split[day][1].push(line);
  }
  return split;
}
