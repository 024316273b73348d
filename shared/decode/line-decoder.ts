import { isUtf8 } from "node:buffer";
import { bufferOf } from "../columns/bytes.js";
import { Read } from "../venues/fields.js";
import type { Venue } from "../venues/venue.js";
import { clipped, count } from "../wording.js";
import type { DecodedBatch } from "./batch.js";
import { BatchBuilder } from "./batch-builder.js";
import { BLOCK_BYTES } from "./blocks.js";
import { CellReader, planFor } from "./cell-reader.js";
import { type BodyPlan, FramePlan } from "./frame-plan.js";
import { KeySorter } from "./json/key-sorter.js";
import type { Shape } from "./json/layout.js";
import { Scanner } from "./json/scanner.js";
import { bases, endItem, firstItem, itemEnds, itemStarts, type Track } from "./json/tape.js";
import { NEWLINE, skipSpace } from "./json/tokens.js";
import { LEAST_MEAN_LINE_BYTES, MAX_LINE_FIELDS, MAX_LINE_VALUES, MAX_NESTING } from "./limits.js";
import { unrolling } from "./unroll.js";

const REFUSALS = {
  syntax: "not JSON",
  nesting: `nested over ${MAX_NESTING} deep`,
  values: `over the limit of ${count(MAX_LINE_VALUES)} values in a line`,
  fields: `over the limit of ${count(MAX_LINE_FIELDS)} different fields in a line`,
  encoding: "not UTF-8 text",
};

const CROWDED = `its lines or elements average under ${LEAST_MEAN_LINE_BYTES} bytes, which is the limit`;

/** The keys whose strings decide how a line is read, and so belong to its layout. */
function wordKeys({ typeKeys, messages }: Venue): Set<string> {
  const sources = messages.flatMap(({ fields }) => Object.values(fields)).flatMap((field) => field.sources);
  const paths = sources.filter(({ read }) => read === Read.Word).map(({ path }) => path);
  return new Set([...typeKeys, ...paths].map((path) => path.split(/[./]/).at(-1) as string));
}

function trimmed(bytes: Buffer, start: number, end: number): string {
  let last = end;
  while (bytes[last - 1] === 0x20 || bytes[last - 1] === 0x09 || bytes[last - 1] === 0x0d) last--;
  return bytes.toString("latin1", start, last);
}

const textEnd = (bytes: Buffer, newline: number): number => (bytes[newline - 1] === 0x0d ? newline - 1 : newline);

const bindElement = (shape: Shape, frame: FramePlan): BodyPlan => frame.bindElement(shape);

/** Turns blocks of one venue's raw lines into batches. */
export class LineDecoder {
  private readonly out: BatchBuilder;
  private readonly scanner: Scanner;
  private readonly reader: CellReader;
  private sorter: KeySorter | null = null;

  constructor(private readonly venue: Venue) {
    this.out = new BatchBuilder(venue);
    this.scanner = new Scanner(wordKeys(venue));
    this.reader = new CellReader(this.scanner, this.out.names, this.out.issues);
  }

  /** The block's lines take up its first `length` bytes and end in a newline. `PADDING` more bytes must follow. */
  decode(
    block: Uint8Array,
    length: number,
    room?: SharedArrayBuffer,
  ): { batch: DecodedBatch; buffer: ArrayBufferLike } {
    const bytes = bufferOf(block);
    const isText = isUtf8(bytes.subarray(0, length));
    this.scanner.open(bytes);
    const end = this.lines(bytes, length, isText);
    const taken = this.out.take(room);
    if (end < length) taken.batch.damage = CROWDED;
    return taken;
  }

  /** Returns how far it got. */
  private lines(bytes: Buffer, length: number, isText: boolean): number {
    const most = Math.max(length, BLOCK_BYTES) / LEAST_MEAN_LINE_BYTES;
    let start = 0;
    const sortFrom = this.scanner.layouts + unrolling.sortAfter;
    while (start < length && this.out.entries < most) {
      start =
        (isText && this.scanner.layouts >= sortFrom ? this.sortedLine(bytes, start) : this.line(bytes, start, isText)) +
        1;
    }
    return start;
  }

  /** Returns the place of the line's newline. */
  private line(bytes: Buffer, start: number, knownText: boolean): number {
    const { out, scanner } = this;
    // Files that were joined each bring their byte-order mark, so any line may start with one.
    if (bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf) start += 3;
    const first = skipSpace(bytes, start);
    if (bytes[first] === NEWLINE) {
      out.endLine(start, start);
      return first;
    }
    const isText = knownText || isUtf8(bytes.subarray(first, bytes.indexOf(NEWLINE, first)));
    const scanned = isText ? scanner.line(first) : -1;
    const newline = scanned < 0 ? bytes.indexOf(NEWLINE, first) : scanned;
    const end = textEnd(bytes, newline);
    if (scanned >= 0) this.frames(start, end);
    else {
      this.bareLine(trimmed(bytes, first, end), isText, start, end);
      out.endLine(start, end);
    }
    return newline;
  }

  /** The same by way of a copy with sorted keys, where that gives the same result. */
  private sortedLine(bytes: Buffer, start: number): number {
    const { scanner } = this;
    const { view } = scanner;
    this.sorter ??= new KeySorter();
    const { sorter } = this;
    const newline = bytes.indexOf(NEWLINE, start);
    if (!sorter.sort(bytes, view, skipSpace(bytes, start), newline)) return this.line(bytes, start, true);
    scanner.open(sorter.sorted, sorter.target);
    const isRead = scanner.line(0) >= 0 && !this.needsKeyOrder(scanner.track);
    if (isRead) {
      scanner.track.relocate(sorter.origins);
      this.frames(start, textEnd(bytes, newline));
    }
    scanner.open(bytes, view);
    return isRead ? newline : this.line(bytes, start, true);
  }

  private needsKeyOrder(track: Track): boolean {
    for (let item = 0; item < track.item; item++) {
      if (planFor(track.layoutOf(item), this, this.planFrame).keepsJson) return true;
    }
    return false;
  }

  /** Decodes what the scanner found in the line from `start` to `end`. */
  private frames(start: number, end: number): void {
    const { track } = this.scanner;
    if (track.item === 0) this.bareLine("[]", true, start, end);
    for (let item = 0; item < track.item; item++) this.frame(track, item);
    this.out.endLine(start, end);
  }

  private bareLine(text: string, isText: boolean, start: number, end: number): void {
    const { bareLines = {}, messages } = this.venue;
    if (Object.hasOwn(bareLines, text)) {
      const index = messages.findIndex(({ type }) => type === bareLines[text]);
      this.out.count(index, 1);
    } else if (text === "[]") {
      this.out.exclude("invalid", "an empty list", undefined, start, end);
    } else {
      this.out.exclude("not_json", REFUSALS[isText ? this.scanner.refusal : "encoding"], undefined, start, end);
    }
  }

  private readonly planFrame = (shape: Shape): FramePlan => new FramePlan(shape, this.venue, this.out);

  private frame(track: Track, item: number): void {
    const { out, reader } = this;
    const plan = planFor(track.layoutOf(item), this, this.planFrame);
    const base = bases[item];
    const start = itemStarts[item];
    const end = itemEnds[item];
    const { stamps, body, envelope, typeName } = plan;

    let fault = reader.read(stamps, track, base, out.line);
    if (fault === undefined) {
      const { receivedAt, recorderSeq } = stamps.cells;
      if (!receivedAt.isAbsent) out.receivedAt = receivedAt.value;
      if (!recorderSeq.isAbsent) out.recorderSeq = recorderSeq.value;
    }
    if (body !== null) {
      out.count(plan.type, 1);
      fault ??= reader.read(body.binding, track, base, out.line) ?? body.writer.write(start, end);
    } else if (envelope !== null) {
      fault ??= reader.read(envelope, track, base, out.line);
      if (fault === undefined) this.elements(plan, track, base + plan.listIndex);
      else out.count(plan.type, 1);
    } else if (typeName !== undefined) {
      out.exclude("unknown", `no declaration for the type "${clipped(typeName)}"`, clipped(typeName), start, end);
      return;
    } else {
      fault = "no message type";
    }
    if (fault !== undefined) out.exclude("invalid", fault, typeName, start, end);
  }

  private elements(frame: FramePlan, track: Track, slot: number): void {
    const { out, reader } = this;
    const inner = track.inner as Track;
    const first = firstItem(slot);
    const last = endItem(slot);
    out.count(frame.type, last - first);
    for (let item = first; item < last; item++) {
      const { binding, writer } = planFor(inner.layoutOf(item), frame, bindElement);
      const start = itemStarts[item];
      const end = itemEnds[item];
      const fault = reader.read(binding, inner, bases[item], out.line) ?? writer.write(start, end);
      if (fault !== undefined) out.exclude("invalid", fault, frame.typeName, start, end);
    }
  }
}
