import { grown } from "../../base/bytes.js";
import type { Place } from "../../model/batch.js";

export const FAULT_KINDS = ["negative_level", "crossed", "stated_best", "checksum"] as const;

/** An update after which a book is not as it should be. */
export interface Fault {
  kind: (typeof FAULT_KINDS)[number];
  instrument: number;
  time: number;
  /** When the book was last known to be right. */
  since: number;
  place: Place;
  /** Of the rebuilt book. */
  bid: number;
  ask: number;
  checksum: number;
  /** What the update says that they are. */
  stated: { bid: number; ask: number; checksum: number };
  /** The update's level. */
  level: { side: number; price: number; size: number };
}

export interface FaultListener {
  /** The first of a run of updates that leave a book wrong in one way. Returns it in words. */
  wentWrong(fault: Fault): () => string;
  /** The book could not be trusted from `start` until `end`, which is NaN for the end of the recording. */
  untrusted(instrument: number, start: number, end: number, why: () => string): void;
}

/** A book that is wrong for now, but may be in the middle of one event. */
interface Doubt {
  fault: Fault;
  grace: number;
  updates: number;
}

/** With no clock at all, one event is taken to have no more updates than this. */
const LONGEST_EVENT = 100;

const DOUBTED = 1;
const UNTRUSTED = 2;
/** It is known to have lost data, so its faults are no news. */
const LOST = 4;
/** Moved left by a kind's index: a fault of that kind has stood ever since it was confirmed. */
const STANDING = 8;

/**
 * Which books can be believed. A book stays untrusted until a snapshot replaces it or a checksum over all its levels vouches for it: a
 * top that looks right again says nothing of the levels behind it.
 */
export class Trust {
  /** Updates that left a book wrong, by the index of their kind. */
  readonly faults = new Float64Array(FAULT_KINDS.length);
  private flags = new Int32Array(0);
  private readonly doubts = new Map<number, Doubt>();
  private readonly since = new Map<number, { start: number; why: () => string }>();

  constructor(private readonly listener: FaultListener) {}

  reserve(instruments: number): void {
    this.flags = grown(this.flags, instruments);
  }

  /** Whether the book is doubted or untrusted. The other methods need calling only for those, or on a fault. */
  isOpen(instrument: number): boolean {
    return this.flags[instrument] !== 0;
  }

  trusts(instrument: number): boolean {
    return (this.flags[instrument] & UNTRUSTED) === 0;
  }

  hasLost(instrument: number): boolean {
    return (this.flags[instrument] & LOST) !== 0;
  }

  /** Why the book is not trusted, if it is not. */
  whyNot(instrument: number): string | undefined {
    return this.since.get(instrument)?.why();
  }

  /** The book cannot be trusted from `start` on. A doubt of it is then explained, if it `isLost`. */
  distrust(instrument: number, start: number, why: () => string, isLost: boolean): void {
    const open = this.since.get(instrument);
    if (!open) this.since.set(instrument, { start, why });
    else if (start < open.start) open.start = start;
    this.flags[instrument] |= UNTRUSTED;
    if (!isLost) return;
    this.doubts.delete(instrument);
    this.flags[instrument] = UNTRUSTED | LOST;
  }

  /** Call it before an update is applied. */
  advance(instrument: number, time: number): void {
    const doubt = this.flags[instrument] & DOUBTED ? this.doubts.get(instrument) : undefined;
    if (doubt) {
      const waited = Math.abs(time - doubt.fault.time);
      if (waited > doubt.grace || (Number.isNaN(waited) && doubt.updates >= LONGEST_EVENT)) this.settle(doubt);
    }
  }

  /** An update showed no fault. */
  agrees(instrument: number): void {
    if (this.flags[instrument] & DOUBTED) this.doubts.delete(instrument);
    this.flags[instrument] &= UNTRUSTED | LOST;
  }

  /** The book is known to be right at this time. */
  verify(instrument: number, time: number): void {
    const open = this.since.get(instrument);
    if (open) this.listener.untrusted(instrument, open.start, time, open.why);
    this.since.delete(instrument);
    this.doubts.delete(instrument);
    this.flags[instrument] = 0;
  }

  /** Counts an update that leaves the book as wrong as it was found to be before. False if this fault is new. */
  persists(instrument: number, kind: Fault["kind"]): boolean {
    const index = FAULT_KINDS.indexOf(kind);
    if ((this.flags[instrument] & (STANDING << index)) === 0) return false;
    this.faults[index]++;
    return true;
  }

  /** The fault counts unless the book is right again within `grace` microseconds. */
  doubt(fault: Fault, grace: number): void {
    const known = this.doubts.get(fault.instrument);
    if (known) known.updates++;
    else this.doubts.set(fault.instrument, { fault, grace, updates: 1 });
    this.flags[fault.instrument] |= DOUBTED;
  }

  confirm(fault: Fault, updates: number): void {
    const { instrument } = fault;
    const index = FAULT_KINDS.indexOf(fault.kind);
    this.faults[index] += updates;
    // A wrong checksum is itself a trace of loss.
    this.distrust(instrument, fault.since, this.listener.wentWrong(fault), fault.kind === "checksum");
    // A negative level is removed, so the next one is another fault.
    if (fault.kind !== "negative_level") this.flags[instrument] |= STANDING << index;
  }

  /** The recording has ended, and nothing more can put a book right. */
  settleDoubts(): void {
    for (const doubt of this.doubts.values()) this.settle(doubt);
  }

  /** Tells of the books that are untrusted at the end. They stay so. */
  finish(): void {
    this.settleDoubts();
    for (const [instrument, { start, why }] of this.since) this.listener.untrusted(instrument, start, Number.NaN, why);
  }

  private settle({ fault, updates }: Doubt): void {
    this.doubts.delete(fault.instrument);
    this.flags[fault.instrument] &= ~DOUBTED;
    this.confirm(fault, updates);
  }
}
