import { FACTOR } from "../../base/bytes.js";
import { scratch } from "../scratch.js";
import type { Column } from "../values.js";

/** A column's values, each once, and for each row that is not null the place of its value among them. */
export interface Dictionary {
  words: Int32Array;
  indices: Int32Array;
}

const SAMPLE_ROWS = 8192;
/** Where more of the first values than this differ, a dictionary is slower to write, and no smaller. */
const MOST_DISTINCT = 0.6;

export function dictionaryOfNames(ids: Int32Array, names: number): Dictionary {
  const [places, used, indices] = [scratch(names).fill(-1), scratch(names), scratch(ids.length)];
  let size = 0;
  for (let n = 0; n < ids.length; n++) {
    const id = ids[n];
    if (places[id] < 0) {
      places[id] = size;
      used[size++] = id;
    }
    indices[n] = places[id];
  }
  return { words: used.subarray(0, size), indices };
}

/** For numbers of two words or four. Undefined if they hardly repeat. */
export function dictionaryOfNumbers({ words, width }: Column): Dictionary | undefined {
  const count = words.length / width;
  const shift = Math.clz32(2 * count - 1);
  const mask = -1 >>> shift;
  const [slots, distinct, indices] = [scratch(mask + 1).fill(-1), scratch(words.length), scratch(count)];
  const sampled = Math.min(count, SAMPLE_ROWS) - 1;
  let size = 0;
  for (let n = 0; n < count; n++) {
    // A decimal's fourth word only repeats the sign of its third.
    const a = words[n * width];
    const b = words[n * width + 1];
    const c = width > 2 ? words[n * width + 2] : 0;
    let slot = Math.imul(Math.imul(Math.imul(a, FACTOR) + c, FACTOR) ^ b, FACTOR) >>> shift;
    let index = slots[slot];
    for (; index >= 0; index = slots[slot]) {
      const at = index * width;
      if (distinct[at] === a && distinct[at + 1] === b && (width === 2 || distinct[at + 2] === c)) break;
      slot = (slot + 1) & mask;
    }
    if (index < 0) {
      index = size++;
      slots[slot] = index;
      for (let word = 0; word < width; word++) distinct[index * width + word] = words[n * width + word];
    }
    indices[n] = index;
    if (n === sampled && size > MOST_DISTINCT * n) return undefined;
  }
  return { words: distinct.subarray(0, size * width), indices };
}
