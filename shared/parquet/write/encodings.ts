import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { deltaBinaryPack } from "hyparquet-writer/src/delta.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import { bufferOf, viewOf } from "../../base/bytes.js";
import type { PackedNames } from "../../model/columns/names.js";
import { type ColumnKind, NO_BYTES } from "../../model/columns/rows.js";
import { DECIMAL_BYTES, type Encoding } from "../schema.js";
import { scratch, scratchBytes } from "../scratch.js";
import type { Column } from "../values.js";
import { dictionaryOfNames, dictionaryOfNumbers } from "./dictionary.js";
import type { Range } from "./ranges.js";
import { rangeOfDecimals, rangeOfTexts } from "./ranges.js";

/** How each kind of column is encoded. It follows from the values alone, and every common reader has these encodings. */

export interface EncodedValues {
  encoding: Encoding;
  bytes: Uint8Array;
  dictionary?: { size: number; bytes: Uint8Array };
  /** Of every kind of column but flags and doubles. */
  range?: Range;
}

export interface EncodedColumn extends EncodedValues {
  nulls: number;
  /** Which rows have a value. */
  levels: Uint8Array;
}

/** Writes to scratch memory that is large enough from the start, so that no byte has to ask. */
class ScratchWriter extends ByteWriter {
  private readonly first: number;

  constructor(most: number) {
    super(0);
    const { buffer, byteOffset } = scratchBytes(most + 64);
    this.buffer = buffer as ArrayBuffer;
    this.view = new DataView(buffer as ArrayBuffer, 0, byteOffset + most + 64);
    this.first = byteOffset;
    this.index = byteOffset;
  }

  override ensure(): void {}

  override getBytes(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.buffer, this.first, this.index - this.first);
  }
}

function packRuns(values: Int32Array, bits: number, before?: (out: ByteWriter) => void): Uint8Array {
  const out = new ScratchWriter(4 * values.length);
  before?.(out);
  writeRleBitPackedHybrid(out, values, bits);
  return out.getBytes();
}

function packDeltas(values: Int32Array): Uint8Array {
  const out = new ScratchWriter(5 * values.length + 128);
  deltaBinaryPack(out, values, "INT32");
  return out.getBytes();
}

function joinBytes(...pieces: Uint8Array[]): Uint8Array {
  const out = new ScratchWriter(pieces.reduce((sum, { length }) => sum + length, 0));
  for (const piece of pieces) out.appendBytes(piece);
  return out.getBytes();
}

function plainNumbers(words: Int32Array, width: number): Uint8Array {
  if (width === 2) return bufferOf(words);
  // A decimal alone has its highest byte first.
  const bytes = scratchBytes((DECIMAL_BYTES * words.length) / 4);
  const view = viewOf(bytes);
  for (let at = 0, out = 0; at < words.length; at += 4, out += DECIMAL_BYTES) {
    view.setInt32(out, words[at + 2]);
    view.setInt32(out + 4, words[at + 1]);
    view.setInt32(out + 8, words[at]);
  }
  return bytes;
}

function plainNames(ids: Int32Array, { offsets, bytes }: PackedNames): Uint8Array {
  const out = new ScratchWriter(4 * ids.length + bytes.length);
  for (const id of ids) {
    out.appendUint32(offsets[id + 1] - offsets[id]);
    for (let at = offsets[id]; at < offsets[id + 1]; at++) out.appendUint8(bytes[at]);
  }
  return out.getBytes();
}

function withDictionary(size: number, plain: Uint8Array, indices: Int32Array): EncodedValues {
  const bits = Math.max(1, 32 - Math.clz32(size - 1));
  const bytes = packRuns(indices, bits, (out) => out.appendUint8(bits));
  return { encoding: "RLE_DICTIONARY", bytes, dictionary: { size, bytes: plain } };
}

function encodeNames(ids: Int32Array, names: PackedNames): EncodedValues {
  const { words, indices } = dictionaryOfNames(ids, names.offsets.length - 1);
  return { ...withDictionary(words.length, plainNames(words, names), indices), range: rangeOfTexts(words, names) };
}

function encodeNumbers(column: Column): EncodedValues {
  const { width } = column;
  const dictionary = dictionaryOfNumbers(column);
  const { words } = dictionary ?? column;
  const [bytes, range] = [plainNumbers(words, width), width === 4 ? rangeOfDecimals(words) : undefined];
  if (!dictionary) return { encoding: "PLAIN", bytes, range };
  return { ...withDictionary(words.length / width, bytes, dictionary.indices), range };
}

const wholeAt = (words: Int32Array, width: number, at: number): number =>
  width === 1 ? words[at] : words[at + 1] * 2 ** 32 + (words[at] >>> 0);

/** The numbers' range, and their low halves counted from the first, unless a step needs over 32 bits. */
function measureWhole({ words, width }: Column): { min: number; max: number; lows: Int32Array | undefined } {
  const lows = scratch(words.length / width);
  const first = words[0];
  let last = wholeAt(words, width, 0);
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let fits = true;
  for (let n = 0, at = 0; n < lows.length; n++, at += width) {
    const value = wholeAt(words, width, at);
    if (value < min) min = value;
    if (value > max) max = value;
    if (Math.abs(value - last) >= 2 ** 31) fits = false;
    lows[n] = (words[at] - first) | 0;
    last = value;
  }
  return { min, max, lows: fits ? lows : undefined };
}

/**
 * The library is quick only with 32-bit numbers. Steps that fit in 32 bits are the same among the numbers' low halves,
 * so those are packed, counted from zero, and the true first number then takes the zero's place.
 */
function encodeWhole(column: Column): EncodedValues {
  const { lows, ...range } = measureWhole(column);
  if (!lows) return { ...encodeNumbers(column), range };
  const packed = packDeltas(lows);
  const zero = packed.indexOf(0);
  const start = new ScratchWriter(0);
  start.appendZigZag(BigInt(wholeAt(column.words, column.width, 0)));
  const bytes = joinBytes(packed.subarray(0, zero), start.getBytes(), packed.subarray(zero + 1));
  return { encoding: "DELTA_BINARY_PACKED", bytes, range };
}

/** The texts that `ids` leaves out are empty. */
function encodeTexts(ids: Int32Array, { offsets, bytes }: PackedNames): EncodedValues {
  const lengths = scratch(ids.length);
  for (let n = 0; n < ids.length; n++) lengths[n] = offsets[ids[n] + 1] - offsets[ids[n]];
  const range = rangeOfTexts(ids, { offsets, bytes });
  return { encoding: "DELTA_LENGTH_BYTE_ARRAY", bytes: joinBytes(packDeltas(lengths), bytes), range };
}

function encodeFlags(flags: Int32Array): EncodedValues {
  const bytes = packRuns(flags, 1, (out) => out.appendUint32(0));
  viewOf(bytes).setUint32(0, bytes.length - 4, true);
  return { encoding: "RLE", bytes };
}

function encodeValues(kind: ColumnKind, column: Column): EncodedValues {
  const { words, texts } = column;
  if (texts) return (kind === "text" ? encodeTexts : encodeNames)(words, texts);
  if (kind === "flag") return encodeFlags(words);
  return (kind === "decimal" || kind === "double" ? encodeNumbers : encodeWhole)(column);
}

/** One run, which the library would look through all the rows to find. */
function sameLevels(rows: number, level: number): Uint8Array {
  const out = new ScratchWriter(0);
  out.appendVarInt(rows << 1);
  out.appendUint8(level);
  return out.getBytes();
}

/** With no `column`, every row is null. The bytes lie in scratch memory. */
export function encodeColumn(kind: ColumnKind, rows: number, column: Column | undefined): EncodedColumn {
  if (!column?.words.length) return { nulls: rows, levels: sameLevels(rows, 0), encoding: "PLAIN", bytes: NO_BYTES };
  const nulls = rows - column.words.length / column.width;
  // The library is slower once it has seen two types of array.
  const levels = nulls === 0 ? sameLevels(rows, 1) : packRuns(new Int32Array(column.levels), 1);
  return { nulls, levels, ...encodeValues(kind, column) };
}
