import { createHash, randomUUID } from "node:crypto";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { z } from "zod";
import { NEWLINE } from "../../input/json/tokens.js";
import type { DayRun } from "../../input/lines/dates.js";
import { unzippedName } from "../../input/listing/files.js";
import { sha256 } from "../../model/objects.js";

/** A piece is one capture's lines of one day. This is its entry in the day's manifest. */
export const pieceEntry = z.object({
  name: z.string(),
  records: z.number(),
  /** Of its text, and of that text's first line. They show a capture that has grown, under whatever name. */
  bytes: z.number(),
  sha256: z.string(),
  opening: z.string(),
  /** Where it came from. It has no first line if its lines were not one stretch there. */
  capture: z.string(),
  first_line: z.number().nullable(),
  /** Its first and last times, in microseconds. */
  span: z.tuple([z.number(), z.number()]),
});
export type PieceEntry = z.infer<typeof pieceEntry>;

export interface Piece {
  path: string;
  entry: PieceEntry;
}

/** Runs that zlib's threads compress while the next are decoded. */
const RUNS_AHEAD = 3;
const LONGEST_STEM = 60;

/** Writes a piece in the staging folder, as one gzip member for each run of lines. */
export class PieceWriter {
  private readonly path: string;
  private readonly hash = createHash("sha256");
  private readonly writes: Promise<void>[] = [];
  private readonly totals = { records: 0, bytes: 0, opening: "", start: Number.POSITIVE_INFINITY, end: 0 };

  constructor(
    staging: string,
    private readonly capture: string,
    public firstLine: number | null,
  ) {
    this.path = join(staging, randomUUID());
  }

  async add(lines: Buffer, records: number, { start, end }: DayRun): Promise<void> {
    const { totals, writes } = this;
    // The block's memory is used again before zlib has done.
    const text = Buffer.from(lines);
    totals.opening ||= sha256(text.subarray(0, text.indexOf(NEWLINE))).slice(0, 16);
    totals.records += records;
    totals.bytes += text.length;
    totals.start = Math.min(totals.start, start);
    totals.end = Math.max(totals.end, end);
    const packed = promisify(gzip)(text, { level: 1, chunkSize: Math.max(1024, text.length >> 2) });
    const write = Promise.all([packed, writes.at(-1)]).then(([bytes]) => appendFile(this.path, bytes));
    // It is awaited in its turn.
    write.catch(() => {});
    writes.push(write);
    this.hash.update(text);
    if (writes.length > RUNS_AHEAD) await writes.shift();
  }

  async drain(): Promise<void> {
    await Promise.all(this.writes.splice(0));
  }

  async finish(): Promise<Piece> {
    await this.drain();
    await appendFile(this.path, "", { flush: true });
    const { capture, firstLine: first_line, path } = this;
    const { records, bytes, opening, start, end } = this.totals;
    const sum = this.hash.digest("hex");
    // The capture's name may hold its symbol, and its place in the order of files.
    const stem =
      [...unzippedName(capture).replace(/^\.+|\.(jsonl|ndjson)$/gi, "")].slice(0, LONGEST_STEM).join("") || "capture";
    const name = `${stem}.${sum.slice(0, 12)}.jsonl.gz`;
    return {
      path,
      entry: { name, records, bytes, sha256: sum, opening, capture, first_line, span: [Math.min(start, end), end] },
    };
  }
}
