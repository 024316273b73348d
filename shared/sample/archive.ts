import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MILLISECOND } from "../base/time.js";
import { MANIFEST } from "../input/listing/files.js";
import type { SampleLine } from "./day.js";
import { GzipFile } from "./gzip-file.js";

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
    if (!open || line.ms >= opened + rotation) {
      open?.close();
      opened = line.ms - ((line.ms - midnight) % rotation);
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
