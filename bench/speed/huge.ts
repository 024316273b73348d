import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { MANIFEST } from "../../shared/input/listing/files.js";
import { stamped } from "../../shared/sample/archive.js";
import { sampleDay } from "../../test/sample/day.js";
import { DAY_MS } from "../../test/sample/plan.js";
import { CLI, inScratch, measure, rounded } from "../measure.js";
import { DATE, DAYS, runArgs } from "./days.js";

/** A Polymarket day too large to simulate line by line. One quarter of an hour is, and then is patched for each of the others. */

const [FILES, INSTRUMENTS] = [96, 4032];
const SPAN_MS = DAY_MS / FILES;

/** Where each number that changes from file to file lies. All keep their width. */
function placesOf(template: Buffer, key: string): { at: number; width: number; value: number }[] {
  const places = [];
  for (let at = template.indexOf(key); at >= 0; at = template.indexOf(key, at)) {
    at += key.length;
    const digits = /^\d{1,16}/.exec(template.toString("latin1", at, at + 16))?.[0] as string;
    places.push({ at, width: digits.length, value: Number(digits) });
  }
  return places;
}

function makeHugeDay(root: string, lines: number): void {
  const folder = join(root, "polymarket", "crypto", DATE);
  if (existsSync(join(folder, MANIFEST))) return;
  mkdirSync(folder, { recursive: true });
  const options = { feed: "polymarket", date: DATE, lines, instruments: INSTRUMENTS / FILES, bookShare: 0.9 } as const;
  const texts: Buffer[] = [];
  for (const line of sampleDay(options)) {
    if (line.ms >= Date.parse(DATE) + SPAN_MS) break;
    texts.push(Buffer.from(`${stamped({ ...line, seq: line.seq + 1e9 })}\n`));
  }
  const template = Buffer.concat(texts);
  const steps = {
    '"timestamp":"': SPAN_MS,
    '"_received_at":': SPAN_MS * 1000,
    '"_nats_seq":': texts.length,
    '"asset_id":"': 1,
  };
  const patches = Object.entries(steps).map(([key, step]) => ({ step, places: placesOf(template, key) }));
  const files = Array.from({ length: FILES }, (_, file) => {
    for (const { step, places } of patches) {
      for (const { at, width, value } of places) {
        // An id's digits are only a name, so its first few will do.
        const [length, number] = step === 1 ? [3, 100 + file] : [width, value + file * step];
        for (let digit = length - 1, rest = number; digit >= 0; digit--) {
          const upper = Math.floor(rest / 10);
          template[at + digit] = 48 + rest - 10 * upper;
          rest = upper;
        }
      }
    }
    const name = `${new Date(file * SPAN_MS).toISOString().slice(11, 16).replace(":", "")}.jsonl.gz`;
    writeFileSync(join(folder, name), gzipSync(template, { level: 1 }));
    return { name, records: texts.length };
  });
  writeFileSync(join(folder, MANIFEST), JSON.stringify({ feed: "polymarket", date: DATE, files }));
}

/** Runs a day of short-lived instruments, and the same day at a tenth of its size. */
export async function huge(lines: number): Promise<void> {
  const rows: Record<string, object> = {};
  for (const size of [lines / 10, lines]) {
    const root = join(DAYS, `huge-${size}`);
    makeHugeDay(root, size);
    const { seconds, cpu, mb } = await inScratch((scratch) => measure([CLI, ...runArgs(root, scratch)]));
    rows[size] = { s: rounded(seconds), "CPU s": rounded(cpu), MB: mb, "lines a CPU second": Math.round(size / cpu) };
  }
  console.table(rows);
}
