import type { PackedNames } from "../../model/columns/names.js";
import { unitsOfWords } from "../read/decimals.js";

/** The least and greatest value of a column, by which readers skip files. A decimal is a count of 10^-12. */
export interface Range<T = number | bigint | Uint8Array> {
  min: T;
  max: T;
}

export function rangeOfInts(words: Int32Array): Range<number> {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < words.length; at++) {
    min = Math.min(min, words[at]);
    max = Math.max(max, words[at]);
  }
  return { min, max };
}

/** Below 0 if the decimal at `a` is the smaller. Its fourth word only repeats the sign of its third. */
const compareDecimals = (words: Int32Array, a: number, b: number): number =>
  words[a + 2] - words[b + 2] || (words[a + 1] >>> 0) - (words[b + 1] >>> 0) || (words[a] >>> 0) - (words[b] >>> 0);

export function rangeOfDecimals(words: Int32Array): Range<bigint> {
  let [min, max] = [0, 0];
  for (let at = 4; at < words.length; at += 4) {
    if (compareDecimals(words, at, min) < 0) min = at;
    else if (compareDecimals(words, at, max) > 0) max = at;
  }
  return {
    min: unitsOfWords(words[min], words[min + 1], words[min + 2]),
    max: unitsOfWords(words[max], words[max + 1], words[max + 2]),
  };
}

/** Parquet orders texts by their unsigned bytes. */
function compareTexts({ offsets, bytes }: PackedNames, a: number, b: number): number {
  const [first, second] = [offsets[a], offsets[b]];
  const longer = offsets[a + 1] - first - (offsets[b + 1] - second);
  const shared = offsets[a + 1] - first - Math.max(0, longer);
  for (let n = 0; n < shared; n++) {
    if (bytes[first + n] !== bytes[second + n]) return bytes[first + n] - bytes[second + n];
  }
  return longer;
}

export function rangeOfTexts(ids: Int32Array, texts: PackedNames): Range<Uint8Array> {
  let [min, max] = [ids[0], ids[0]];
  for (let n = 1; n < ids.length; n++) {
    if (compareTexts(texts, ids[n], max) > 0) max = ids[n];
    else if (compareTexts(texts, ids[n], min) < 0) min = ids[n];
  }
  const { offsets, bytes } = texts;
  return { min: bytes.subarray(offsets[min], offsets[min + 1]), max: bytes.subarray(offsets[max], offsets[max + 1]) };
}
