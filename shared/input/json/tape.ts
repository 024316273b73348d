import { staggered } from "../../base/bytes.js";
import { MAX_LINE_FIELDS, MAX_LINE_VALUES } from "../../model/limits.js";
import type { Edge } from "./layout.js";

/**
 * What the scanner found in the current line. A thread has one tape, which takes only the pages that are written. Its
 * arrays are never replaced, so V8 writes their addresses into the code that uses them.
 */

/** In place of a scale: the value is a string that was not read as a number, without or with escapes. */
export const PLAIN = 1 << 20;
export const ESCAPED = PLAIN + 1;

/** Each depth of lists has this many slots. The limit is applied after an item, which can add its fields to it. */
const DEPTH_SLOTS = MAX_LINE_VALUES + 2 * MAX_LINE_FIELDS;
/** Frames, their elements and those elements' levels. What lies deeper is never read, and shares one more depth. */
const READ_DEPTHS = 3;
const SLOTS = (READ_DEPTHS + 1) * DEPTH_SLOTS;
/** The collector does not count shared memory, and would otherwise start at once for this much. */
const Memory = SharedArrayBuffer;

/** A number is its mantissa times 10^-scale, and the mantissa is exact if it is a safe integer. */
export const mantissas = staggered(Float64Array, SLOTS, Memory);
export const scales = staggered(Int32Array, SLOTS, Memory);
/** A value's bytes. A string's quotes are left out. */
export const starts = staggered(Int32Array, SLOTS, Memory);
export const ends = staggered(Int32Array, SLOTS, Memory);

/** For each item: the slot of its first value, and its bytes. */
export const bases = staggered(Int32Array, SLOTS, Memory);
export const itemStarts = staggered(Int32Array, SLOTS, Memory);
export const itemEnds = staggered(Int32Array, SLOTS, Memory);

export const mark = (slot: number, start: number, end: number, scale: number): void => {
  starts[slot] = start;
  ends[slot] = end;
  scales[slot] = scale;
};

/** A list keeps the range of its items in place of a number. */
export function markList(slot: number, start: number, end: number, first: number, last: number): void {
  mantissas[slot] = first;
  mark(slot, start, end, last);
}

export const firstItem = (slot: number): number => mantissas[slot] | 0;
export const endItem = (slot: number): number => scales[slot];

/** The tape's stretch for one depth of lists: the items, and each item's values in a row. */
export class Track {
  /** Where its items and its slots start, and the next of each. */
  readonly first: number;
  item: number;
  slot: number;
  private readonly layouts: Edge[] = [];
  /** The track for the items of this one's lists. */
  inner: Track | null = null;

  constructor(readonly depth: number) {
    this.first = Math.min(depth, READ_DEPTHS) * DEPTH_SLOTS;
    this.item = this.first;
    this.slot = this.first;
  }

  get isOverLimit(): boolean {
    return this.item + this.slot - 2 * this.first > MAX_LINE_VALUES;
  }

  /** Moves the places of its items, and of those within them, by a table from old places to new. */
  relocate(places: Int32Array): void {
    for (let item = this.first; item < this.item; item++) {
      itemStarts[item] = places[itemStarts[item]];
      itemEnds[item] = places[itemEnds[item]];
    }
    if (this.depth + 1 < READ_DEPTHS) this.inner?.relocate(places);
  }

  layoutOf(item: number): Edge {
    return this.layouts[item - this.first];
  }

  /** `layout` is the item's last edge. Returns `end`. */
  addItem(layout: Edge, base: number, start: number, end: number): number {
    const item = this.item++;
    this.slot = base + layout.index;
    // Storing an object costs more than comparing one.
    if (this.layouts[item - this.first] !== layout) this.layouts[item - this.first] = layout;
    bases[item] = base;
    itemStarts[item] = start;
    itemEnds[item] = end;
    return end;
  }
}
