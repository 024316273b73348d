import { join } from "node:path";
import { UsageError } from "../../base/errors.js";
import { DAY, dayWindow, toDate } from "../../base/time.js";
import { counted } from "../../base/wording.js";
import { NEWLINE } from "../../input/json/tokens.js";
import { blocksOf, recycle } from "../../input/lines/blocks.js";
import { DamagedFile } from "../../input/lines/damage.js";
import { dayRuns } from "../../input/lines/dates.js";
import { storedOf } from "../../input/lines/decompress.js";
import { type FileBatch, FileLines, type Pass } from "../../input/lines/file.js";
import type { SocketWatch } from "../../input/lines/sockets.js";
import type { Surveyed } from "../../input/lines/survey.js";
import { baseName } from "../../input/listing/listing.js";
import { EMPTY, INVALID } from "../../model/batch.js";
import { readBytes } from "../../model/objects.js";
import { MARKET_TABLES } from "../../model/tables.js";
import type { Bookmark } from "./memo.js";
import type { Part } from "./parts.js";
import { type Piece, PieceWriter } from "./piece.js";
import type { Resumed } from "./resume.js";

export interface Cut {
  pieces: Map<string, Piece>;
  bookmark: Bookmark | undefined;
  /** What the user should know of this capture. */
  note: string | undefined;
}

export interface Cutting {
  pass: Pass;
  sockets: SocketWatch;
  staging: string;
  streamFolder: string;
}

/** Where a line begins, with any byte-order mark. */
function startOf({ block, tables: { lines } }: FileBatch, line: number): number {
  if (line === lines.length) return block.length;
  return line === 0 ? 0 : block.bytes.lastIndexOf(NEWLINE, lines.arrays.span_start[line] - 1) + 1;
}

/** Stages a capture's lines, as one piece for each of its dates, with a mark wherever it is damaged. */
export class CaptureCutter {
  /** By days since the epoch. Lines from before the first time are under NaN until it comes, and belong to its day. */
  private readonly writers = new Map<number, PieceWriter>();
  private day: number;
  /** How much of the capture's text has been taken, and where that of the piece in hand began. */
  private readonly taken = { bytes: 0, lines: 0, pieceStart: 0, rows: 0 };
  private readonly damage = new Set<Part["damage"]>();

  constructor(
    private readonly capture: Surveyed,
    private readonly cutting: Cutting,
  ) {
    this.day = Math.floor(capture.first / DAY);
  }

  /** A capture with no readable time, but with rows or damage, goes in the first date of `beside`. Any other gets a mark. */
  async cut(parts: readonly Part[], resumed: Resumed | undefined, beside: readonly string[]): Promise<Cut> {
    if (resumed) await this.reopen(resumed);
    for (const part of parts) {
      if (part.damage === "corrupt") await this.markLines(part);
      else await this.takeLines(part, resumed?.rest);
    }
    if (this.taken.lines === 0 && this.damage.size > 0 && (await this.isZeroed())) this.damage.add("corrupt");
    const pieces = new Map<string, Piece>();
    let bookmark: Bookmark | undefined;
    for (const [day, writer] of this.writers) {
      const { piece, body } = await writer.finish();
      if (Number.isNaN(day) && (this.damage.has("corrupt") || this.taken.rows > 0))
        for (const date of this.damage.size > 0 ? beside : beside.slice(0, 1))
          pieces.set(date, date === beside[0] ? piece : await this.bareMark());
      if (Number.isNaN(day)) continue;
      const date = toDate(day * DAY);
      pieces.set(date, piece);
      if (day === this.day && writer.firstLine !== null) bookmark = { ...body, date, offset: this.taken.pieceStart };
    }
    return { pieces, bookmark, note: this.noteOf(pieces.size > 0, parts.length) };
  }

  /** A power cut can leave zeros where the lines were. A file that is only cut may never have had a line. */
  private async isZeroed(): Promise<boolean> {
    const [first] = await readBytes(this.cutting.pass.store, this.capture.file.object, { start: 0, end: 1 });
    return first === 0;
  }

  private async bareMark(): Promise<Piece> {
    const writer = new PieceWriter(this.cutting.staging, baseName(this.capture.file.name), null);
    await writer.mark(Buffer.of(NEWLINE));
    return (await writer.finish()).piece;
  }

  private noteOf(hasPieces: boolean, parts: number): string | undefined {
    const { name } = this.capture.file;
    if (!hasPieces && this.taken.rows > 0 && this.damage.size === 0)
      throw new UsageError(
        `no line of ${name} has a time: put it in a folder {feed}/{stream}/{date}, and use "tickgate manifest"`,
      );
    if (!hasPieces) return `${name} has no line with a time, and was left out`;
    const took = `took its ${counted(this.taken.lines, "whole line")}`;
    if (this.damage.has("corrupt"))
      return `${name} is corrupt: ${took}, and marked the rest as lost. If there is a sound copy, import that`;
    if (this.damage.size === 0) return undefined;
    return `${name} is ${parts > 1 ? "torn" : "cut short"}: ${took}, and marked the loss`;
  }

  private async reopen({ date, entry, offset, lines, stored, hash }: Resumed): Promise<void> {
    this.day = dayWindow(date).start / DAY;
    const path = join(this.cutting.streamFolder, date, entry.name);
    this.taken.bytes = offset;
    await this.writer(this.day, entry.first_line).reopen({ path, entry }, { lines, stored }, hash);
    this.taken.bytes += entry.bytes;
    this.taken.lines = Number(entry.first_line) - 1 + lines;
  }

  private writer(day: number, firstLine: number | null): PieceWriter {
    let writer = this.writers.get(day) ?? this.writers.get(Number.NaN);
    if (!writer) {
      writer = new PieceWriter(this.cutting.staging, baseName(this.capture.file.name), firstLine);
      this.taken.pieceStart = this.taken.bytes;
    }
    this.writers.delete(Number.NaN);
    this.writers.set(day, writer);
    return writer;
  }

  private async takeLines(part: Part, rest: AsyncIterable<Uint8Array> | undefined): Promise<void> {
    const { pass, sockets } = this.cutting;
    // The length of the rest is not known until it has been read.
    const object = rest ? { ...part, size: Number.POSITIVE_INFINITY } : part;
    const file = { ...this.capture.file, object, lines: 0, records: 0 };
    const store = rest ? { ...pass.store, read: () => rest } : pass.store;
    const lines = new FileLines({ ...this.capture, file }, { ...pass, store });
    let torn: Buffer | undefined;
    try {
      for await (const batch of lines.batches()) {
        sockets.add(batch, file.name);
        const { length, arrays } = batch.tables.lines;
        const isTorn = batch.block.isOpen === true && arrays.class[length - 1] === INVALID;
        if (isTorn) torn = Buffer.from(batch.block.bytes.subarray(startOf(batch, length - 1), batch.block.length));
        await this.takeBatch(batch, isTorn ? length - 1 : length);
      }
    } finally {
      await lines.stop();
    }
    if (lines.damageKind === "refused") throw new UsageError(`${file.name} cannot be imported: ${file.damage}`);
    if (torn === undefined && !part.damage && !file.damage) return;
    this.damage.add("cut");
    await this.writer(this.day, null).mark(torn ?? Buffer.of(NEWLINE));
  }

  private async takeBatch(batch: FileBatch, length: number): Promise<void> {
    const { taken, writers } = this;
    for (const table of MARKET_TABLES) taken.rows += batch.tables[table].length;
    for (const run of dayRuns(batch, length, this.day)) {
      if (!Object.is(run.day, this.day)) {
        await writers.get(this.day)?.drain();
        const earlier = writers.get(run.day);
        if (earlier) earlier.firstLine = null;
      }
      this.day = run.day;
      let records = 0;
      for (let line = run.from; line < run.to; line++) if (batch.tables.lines.arrays.class[line] !== EMPTY) records++;
      const text = batch.block.bytes.subarray(startOf(batch, run.from), startOf(batch, run.to));
      await this.writer(run.day, this.damage.size > 0 ? null : taken.lines + 1).add(text, records, run);
      taken.bytes += text.length;
      taken.lines += run.to - run.from;
    }
  }

  /** Text that fails its checksum may be wrong anywhere, and still look right. It is kept, but each line is marked. */
  private async markLines(part: Part): Promise<void> {
    this.damage.add("corrupt");
    const writer = this.writer(this.day, null);
    if (Math.floor(this.capture.first / DAY) === this.day) writer.cover(this.capture.first, this.capture.first);
    await writer.mark(Buffer.of(NEWLINE));
    try {
      for await (const block of blocksOf(storedOf(this.cutting.pass.store, part))) {
        await writer.mark(block.bytes.subarray(0, block.length));
        recycle(block);
      }
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error;
    }
  }
}
