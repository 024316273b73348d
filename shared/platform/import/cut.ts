import { UsageError } from "../../base/errors.js";
import { DAY, toDate } from "../../base/time.js";
import { counted } from "../../base/wording.js";
import { NEWLINE } from "../../input/json/tokens.js";
import { dayRuns } from "../../input/lines/dates.js";
import type { FileBatch, FileLines } from "../../input/lines/file.js";
import type { SocketWatch } from "../../input/lines/sockets.js";
import type { Surveyed } from "../../input/lines/survey.js";
import { baseName } from "../../input/listing/listing.js";
import { EMPTY, INVALID } from "../../model/batch.js";
import { MARKET_TABLES } from "../../model/tables.js";
import { type Piece, PieceWriter } from "./piece.js";

export interface Cut {
  pieces: Map<string, Piece>;
  /** What the user should know of this capture. */
  note: string | undefined;
}

/** Where a line begins, with any byte-order mark. */
function startOf({ block, tables: { lines } }: FileBatch, line: number): number {
  if (line === lines.length) return block.length;
  return line === 0 ? 0 : block.bytes.lastIndexOf(NEWLINE, lines.arrays.span_start[line] - 1) + 1;
}

/** Stages a capture's lines, as one piece for each of its dates. */
export async function cutCapture(
  { file, first }: Surveyed,
  lines: FileLines,
  staging: string,
  sockets: SocketWatch,
): Promise<Cut> {
  const writers = new Map<number, PieceWriter>();
  let day = Math.floor(first / DAY);
  let [rows, isBroken] = [0, false];
  for await (const batch of lines.batches()) {
    sockets.add(batch, file.name);
    const { length, arrays } = batch.tables.lines;
    isBroken = batch.block.isOpen === true && arrays.class[length - 1] === INVALID;
    for (const table of MARKET_TABLES) rows += batch.tables[table].length;
    for (const run of dayRuns(batch, isBroken ? length - 1 : length, day)) {
      if (run.day !== day) await writers.get(day)?.drain();
      const resumed = run.day !== day && !Number.isNaN(run.day) && writers.get(run.day);
      if (resumed) resumed.firstLine = null;
      // Lines from before the first time belong to its day.
      const writer =
        writers.get(run.day) ??
        writers.get(Number.NaN) ??
        new PieceWriter(staging, baseName(file.name), arrays.number[run.from]);
      writers.delete(Number.NaN);
      day = run.day;
      writers.set(day, writer);
      let records = 0;
      for (let line = run.from; line < run.to; line++) if (arrays.class[line] !== EMPTY) records++;
      await writer.add(batch.block.bytes.subarray(startOf(batch, run.from), startOf(batch, run.to)), records, run);
    }
  }
  const pieces = new Map<string, Piece>();
  for (const [day, writer] of writers) {
    const piece = await writer.finish();
    if (!Number.isNaN(day)) pieces.set(toDate(day * DAY), piece);
  }
  // A new gzip file would hide the damage from the gate.
  if (file.damage && !lines.isCut)
    throw new UsageError(`${file.name} cannot be imported: ${file.damage}. Copy it again, or leave it out`);
  if (pieces.size === 0 && rows > 0)
    throw new UsageError(
      `no line of ${file.name} has a time: put it in a folder {feed}/{stream}/{date}, and use "tickgate manifest"`,
    );
  if (pieces.size === 0) return { pieces, note: `${file.name} has no line with a time, and was left out` };
  const whole = counted(file.lines - Number(isBroken), "whole line");
  return { pieces, note: isBroken || lines.isCut ? `${file.name} is cut short: took its ${whole}` : undefined };
}
