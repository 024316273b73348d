import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import { bufferOf, copyBytes, viewOf } from "../../base/bytes.js";
import type { PackedNames } from "../../model/columns/names.js";
import { type ColumnKind, NO_BYTES } from "../../model/columns/rows.js";
import { DECIMAL_BYTES, type Encoding } from "../schema.js";
import { scratchBytes } from "../scratch.js";
import type { Column } from "../values.js";
import { dictionaryOfNames, dictionaryOfNumbers } from "./dictionary.js";
import { type Range, rangeOfDecimals, rangeOfInts, rangeOfTexts } from "./ranges.js";

/**
 * How each kind of column is encoded: plainly, or with a dictionary. Spark and pyarrow write these by default, so every
 * reader has them. The delta encodings would make smaller files, but BigQuery does not promise to read them.
 */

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

function plainNumbers(words: Int32Array, width: number): Uint8Array {
  if (width < 4) return bufferOf(words);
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

/** See `TextHeap.add`. */
const SPARE_BYTES = 8;

function plainTexts(ids: Int32Array, { offsets, bytes }: PackedNames): Uint8Array {
  const out = scratchBytes(4 * ids.length + bytes.length + SPARE_BYTES);
  const [source, view] = [viewOf(bytes), viewOf(out)];
  let end = 0;
  for (let n = 0; n < ids.length; n++) {
    const from = offsets[ids[n]];
    const to = offsets[ids[n] + 1];
    view.setUint32(end, to - from, true);
    end += 4;
    copyBytes(source, from, to, view, end);
    end += to - from;
  }
  return out.subarray(0, end);
}

function withDictionary(size: number, plain: Uint8Array, indices: Int32Array): EncodedValues {
  const bits = Math.max(1, 32 - Math.clz32(size - 1));
  const bytes = packRuns(indices, bits, (out) => out.appendUint8(bits));
  return { encoding: "RLE_DICTIONARY", bytes, dictionary: { size, bytes: plain } };
}

function encodeNames(ids: Int32Array, names: PackedNames): EncodedValues {
  const { words, indices } = dictionaryOfNames(ids, names.offsets.length - 1);
  return { ...withDictionary(words.length, plainTexts(words, names), indices), range: rangeOfTexts(words, names) };
}

function encodeNumbers(column: Column): EncodedValues {
  const { width } = column;
  const dictionary = dictionaryOfNumbers(column);
  const { words } = dictionary ?? column;
  const [bytes, range] = [plainNumbers(words, width), width === 4 ? rangeOfDecimals(words) : undefined];
  if (!dictionary) return { encoding: "PLAIN", bytes, range };
  return { ...withDictionary(words.length / width, bytes, dictionary.indices), range };
}

function encodeWhole({ words, range = rangeOfInts(words) }: Column): EncodedValues {
  return { encoding: "PLAIN", bytes: bufferOf(words), range };
}

function encodeTexts(ids: Int32Array, texts: PackedNames): EncodedValues {
  return { encoding: "PLAIN", bytes: plainTexts(ids, texts), range: rangeOfTexts(ids, texts) };
}

/** Eight to a byte, the first in the lowest bit. */
function encodeFlags(flags: Int32Array): EncodedValues {
  const bytes = scratchBytes(Math.ceil(flags.length / 8)).fill(0);
  for (let n = 0; n < flags.length; n++) bytes[n >> 3] |= flags[n] << (n & 7);
  return { encoding: "PLAIN", bytes };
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
