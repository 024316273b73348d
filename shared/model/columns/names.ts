import { bufferOf, FACTOR, grown, hashBytes, sameText, TextHeap, viewOf } from "../../base/bytes.js";

/** Names in transit: name `id` is `bytes` from `offsets[id]` to `offsets[id + 1]`. */
export interface PackedNames {
  offsets: Int32Array;
  bytes: Uint8Array;
}

/** From this many bytes, a guess that is checked is quicker than a hash of the whole name. */
const LONG_NAME = 48;
const RECENT_BITS = 12;

/** Gives each instrument, market or other repeated text a small number, without making a string of it. */
export class Names {
  size = 0;
  private readonly heap = new TextHeap();
  private offsets = new Int32Array(257);
  private hashes = new Int32Array(256);
  private slots = new Int32Array(2048).fill(-1);
  /** The last long name that had each hash of its two ends. */
  private readonly recent = new Int32Array(2 ** RECENT_BITS);

  /** The text must be valid UTF-8. */
  intern(view: DataView, start: number, end: number): number {
    if (end - start < LONG_NAME) return this.find(view, start, end);
    const ends = Math.imul(view.getInt32(start + 4, true), FACTOR) ^ view.getInt32(end - 4, true);
    const slot = Math.imul(ends, FACTOR) >>> (32 - RECENT_BITS);
    const guess = this.recent[slot];
    if (guess < this.size && this.equals(guess, view, start, end)) return guess;
    this.recent[slot] = this.find(view, start, end);
    return this.recent[slot];
  }

  idOf(text: string): number {
    const bytes = Buffer.from(text);
    return this.intern(viewOf(bytes), 0, bytes.length);
  }

  private find(view: DataView, start: number, end: number): number {
    const hash = hashBytes(view, start, end, FACTOR);
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (let id = slots[slot]; id >= 0; id = slots[slot]) {
      if (this.hashes[id] === hash && this.equals(id, view, start, end)) return id;
      slot = (slot + 1) & mask;
    }
    return this.add(slot, hash, view, start, end);
  }

  /** This dictionary's id for each id of another. */
  internAll({ offsets, bytes }: PackedNames): Int32Array {
    const view = viewOf(bytes);
    const ids = new Int32Array(offsets.length - 1);
    for (let id = 0; id < ids.length; id++) ids[id] = this.intern(view, offsets[id], offsets[id + 1]);
    return ids;
  }

  /** The id that `target` gives to this dictionary's name `id`. */
  copyTo(target: Names, id: number): number {
    return target.intern(this.heap.view, this.offsets[id], this.offsets[id + 1]);
  }

  hash(id: number): number {
    return this.hashes[id];
  }

  text(id: number): string {
    return bufferOf(this.heap.bytes).toString("utf8", this.offsets[id], this.offsets[id + 1]);
  }

  pack(): PackedNames {
    return { offsets: this.offsets.slice(0, this.size + 1), bytes: this.heap.bytes.slice(0, this.heap.length) };
  }

  clear(): void {
    this.size = 0;
    this.heap.length = 0;
    this.slots.fill(-1);
  }

  private equals(id: number, view: DataView, start: number, end: number): boolean {
    const offset = this.offsets[id];
    return this.offsets[id + 1] - offset === end - start && sameText(view, start, end, this.heap.view, offset);
  }

  private add(slot: number, hash: number, view: DataView, start: number, end: number): number {
    const id = this.size++;
    this.offsets = grown(this.offsets, id + 2);
    this.hashes = grown(this.hashes, id + 1);
    this.offsets[id + 1] = this.heap.add(view, start, end);
    this.hashes[id] = hash;
    this.slots[slot] = id;
    if (4 * this.size > this.slots.length) this.rehash();
    return id;
  }

  private rehash(): void {
    const slots = new Int32Array(2 * this.slots.length).fill(-1);
    const mask = slots.length - 1;
    for (let id = 0; id < this.size; id++) {
      let slot = this.hashes[id] & mask;
      while (slots[slot] >= 0) slot = (slot + 1) & mask;
      slots[slot] = id;
    }
    this.slots = slots;
  }
}
