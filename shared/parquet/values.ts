import { highOf, LOW_BASE } from "../model/columns/decimal.js";
import type { PackedNames } from "../model/columns/names.js";
import type { ColumnKind } from "../model/columns/rows.js";
import type { Part } from "../model/part.js";
import { scratch, scratchBytes } from "./scratch.js";

/** A column, or some rows of one, as it goes into Parquet and comes back. */
export interface Column {
  /** 1 for each row that has a value, and 0 for a null. */
  levels: Uint8Array;
  /** The values, without the nulls. Each is `width` words, the lowest first. */
  words: Int32Array;
  width: number;
  /** Set for texts. The words then say which of these each is. */
  texts?: PackedNames;
  /** Set for whole numbers on their way in. */
  range?: { min: number; max: number };
}

const TWO_32 = 2 ** 32;

function doubleWords(array: Float64Array, levels: Uint8Array): Int32Array {
  const words = scratch(2 * array.length);
  const doubles = new Float64Array(words.buffer, words.byteOffset, array.length);
  let out = 0;
  for (let row = 0; row < array.length; row++) {
    const value = array[row];
    if (Number.isNaN(value)) levels[row] = 0;
    else doubles[out++] = value;
  }
  return words.subarray(0, 2 * out);
}

function int64Column(array: Float64Array, levels: Uint8Array): Column {
  const words = scratch(2 * array.length);
  let out = 0;
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let row = 0; row < array.length; row++) {
    const value = array[row];
    if (Number.isNaN(value)) levels[row] = 0;
    else {
      words[out++] = value;
      words[out++] = Math.floor(value / TWO_32);
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }
  return { levels, words: words.subarray(0, out), width: 2, range: { min, max } };
}

function int32Words(array: Int32Array, levels: Uint8Array): Int32Array {
  if (!array.includes(-1)) return array;
  const words = scratch(array.length);
  let out = 0;
  for (let row = 0; row < array.length; row++) {
    if (array[row] < 0) levels[row] = 0;
    else words[out++] = array[row];
  }
  return words.subarray(0, out);
}

// 10^14 in 16-bit digits, so that each partial product below stays within the 53 bits of a double.
const [BASE_0, BASE_1, BASE_2] = [0, 16, 32].map((shift) => Number(((10n ** 14n) >> BigInt(shift)) & 0xffffn));

/** Sets `high * 10^14 + low` as a 128-bit two's complement integer. Floors keep every carry right below zero too. */
function setInt128(words: Int32Array, at: number, high: number, low: number): void {
  const high1 = Math.floor(high / TWO_32);
  const high0 = high - high1 * TWO_32;
  const middle = high0 * BASE_1;
  const middle1 = Math.floor(middle / 65_536);
  const sum0 = low + high0 * BASE_0 + (middle - middle1 * 65_536) * 65_536;
  const carry0 = Math.floor(sum0 / TWO_32);
  const sum1 = carry0 + middle1 + high0 * BASE_2 + high1 * (BASE_0 + BASE_1 * 65_536);
  const carry1 = Math.floor(sum1 / TWO_32);
  const sum2 = carry1 + high1 * BASE_2;
  words[at] = sum0;
  words[at + 1] = sum1;
  words[at + 2] = sum2;
  words[at + 3] = Math.floor(sum2 / TWO_32);
}

function int128Words(values: Float64Array, lows: Float64Array, levels: Uint8Array): Int32Array {
  const words = scratch(4 * values.length);
  let out = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) {
      levels[row] = 0;
      continue;
    }
    const low = lows[row];
    if (Math.abs(value) < 9000) {
      // The usual case: the units are a safe integer, so the upper half only repeats the sign.
      const units = Math.abs(value) < 99 ? low : highOf(value, low) * LOW_BASE + low;
      const upper = Math.floor(units / TWO_32) | 0;
      words[out] = units;
      words[out + 1] = upper;
      words[out + 2] = upper >> 31;
      words[out + 3] = upper >> 31;
    } else setInt128(words, out, highOf(value, low), low);
    out += 4;
  }
  return words.subarray(0, out);
}

function textColumn(ends: Int32Array, bytes: Uint8Array, levels: Uint8Array): Column {
  const [rows, offsets] = [scratch(ends.length), scratch(ends.length + 1)];
  offsets[0] = 0;
  offsets.set(ends, 1);
  for (let row = 0; row < ends.length; row++) rows[row] = offsets[row + 1] > offsets[row] ? row : -1;
  return { levels, words: int32Words(rows, levels), width: 1, texts: { offsets, bytes } };
}

function packWords(words: readonly string[]): PackedNames {
  const offsets = Int32Array.from({ length: words.length + 1 }, (_, count) => words.slice(0, count).join("").length);
  return { offsets, bytes: Buffer.from(words.join("")) };
}

/** Undefined for a column that the part leaves out, which is null throughout. It may lie in scratch memory. */
export function columnOf({ rows: { arrays }, names }: Part, name: string, kind: ColumnKind): Column | undefined {
  const array = arrays[name];
  if (!array) return undefined;
  const levels = scratchBytes(array.length).fill(1);
  if (array instanceof Float64Array) {
    if (kind === "double") return { levels, words: doubleWords(array, levels), width: 2 };
    if (kind !== "decimal") return int64Column(array, levels);
    return { levels, words: int128Words(array, arrays[`${name}_low`] as Float64Array, levels), width: 4 };
  }
  if (kind === "text") return textColumn(array as Int32Array, arrays[`${name}_bytes`] as Uint8Array, levels);
  const texts = kind === "name" ? names : typeof kind === "string" ? undefined : packWords(kind);
  return { levels, words: int32Words(array as Int32Array, levels), width: 1, texts };
}
