import { readSync, writeFileSync } from "node:fs";
import { release } from "../../base/release.js";

/** Events wait on disk until a day's end, and are then read in order of either clock with few of them in memory. */

/** An event is six doubles. Each has a `RANK` of its own, which orders those of one time. */
export const [EXCH_TS, LOCAL_TS, RANK, FLAGS, PX, QTY, EVENT_WIDTH] = [0, 1, 2, 3, 4, 5, 6];
export const EVENT_BYTES = 8 * EVENT_WIDTH;

/** The order of two events by one clock. It is 0 only for an event and itself. */
export function compareEvents(
  events: Float64Array,
  at: number,
  others: Float64Array,
  other: number,
  clock: number,
): number {
  const later =
    events[at + clock] - others[other + clock] ||
    events[at + EXCH_TS] - others[other + EXCH_TS] ||
    events[at + RANK] - others[other + RANK];
  return later < 0 ? -1 : later > 0 ? 1 : 0;
}

export interface Block {
  position: number;
  length: number;
  /** The earliest time on each clock. */
  earliest: number[];
}

export class Spool {
  private size = 0;

  constructor(private readonly file: number) {}

  write(bytes: Buffer): Block {
    const events = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length / 8);
    const earliest = [EXCH_TS, LOCAL_TS].map((clock) => {
      let least = Number.POSITIVE_INFINITY;
      for (let at = clock; at < events.length; at += EVENT_WIDTH) least = Math.min(least, events[at]);
      return least;
    });
    const block = { position: this.size, length: events.length, earliest };
    writeFileSync(this.file, bytes);
    this.size += bytes.length;
    release(bytes.buffer);
    return block;
  }

  read({ position, length }: Block, into: Float64Array): void {
    if (readSync(this.file, into, 0, 8 * length, position) < 8 * length)
      throw new Error("a scratch file was cut short");
  }
}

/** One instrument's events in order of one clock. A block is loaded only when its earliest event is due. */
export class SortedEvents {
  /** The present event is at `at`. */
  events = new Float64Array(0);
  at = 0;
  /** Where each loaded event lies, in order. Those before `due` come before any that is not loaded. */
  private order: number[] = [];
  private due = 0;
  private taken = 0;
  /** The latest first. */
  private readonly blocks: Block[];

  constructor(
    private readonly spool: Spool,
    blocks: readonly Block[],
    private readonly clock: number,
  ) {
    this.blocks = blocks.toSorted((a, b) => a.earliest[clock] - b.earliest[clock]).reverse();
  }

  /** False after the last event. */
  next(): boolean {
    while (this.taken === this.due) {
      const block = this.blocks.pop();
      if (!block) return false;
      this.load(block);
    }
    this.at = this.order[this.taken++];
    return true;
  }

  private load(block: Block): void {
    const { clock } = this;
    const kept = EVENT_WIDTH * (this.order.length - this.taken);
    const events = new Float64Array(kept + block.length);
    for (let at = 0; at < kept; at++) {
      events[at] = this.events[this.order[this.taken + Math.floor(at / EVENT_WIDTH)] + (at % EVENT_WIDTH)];
    }
    this.spool.read(block, events.subarray(kept));
    const order: number[] = [];
    for (let at = 0; at < events.length; at += EVENT_WIDTH) order.push(at);
    // An array's sort takes one pass over what is in order already, and a typed array's does not.
    order.sort((a, b) => compareEvents(events, a, events, b, clock));
    const horizon = this.blocks.at(-1)?.earliest[clock] ?? Number.POSITIVE_INFINITY;
    release(this.events.buffer);
    this.events = events;
    this.order = order;
    this.taken = 0;
    this.due = order.findLastIndex((at) => events[at + clock] < horizon) + 1;
  }
}
