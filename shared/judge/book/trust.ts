import { grown } from "../../base/bytes.js";
import type { Place } from "../../model/batch.js";

export const FAULT_KINDS = ["negative_level", "crossed", "stated_best", "checksum"] as const;

/** An update after which a book is not as it should be. */
export interface Fault {
  kind: (typeof FAULT_KINDS)[number];
  instrument: number;
  time: number;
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
  /** The first of a run of updates that leave a book wrong in one way. */
  wentWrong(fault: Fault): void;
  /** The book could not be trusted from `fault` until `end`, which is NaN for the end of the recording. */
  untrusted(fault: Fault, end: number): void;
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
/** Moved left by a kind's index: a fault of that kind has stood ever since it was confirmed. */
const STANDING = 4;

/**
 * Which books can be believed. A book stays untrusted until a snapshot replaces it or a checksum vouches for it: a
 * top that looks right again says nothing of the levels behind it.
 */
export class Trust {
  /** Updates that left a book wrong, by the index of their kind. */
  readonly faults = new Float64Array(FAULT_KINDS.length);
  private flags = new Int32Array(0);
  private readonly doubts = new Map<number, Doubt>();
  private readonly since = new Map<number, { fault: Fault; latest: number }>();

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

  /** Call it before an update is applied. */
  advance(instrument: number, time: number, isSnapshot: boolean): void {
    const doubt = this.flags[instrument] & DOUBTED ? this.doubts.get(instrument) : undefined;
    if (doubt) {
      const waited = Math.abs(time - doubt.fault.time);
      if (waited > doubt.grace || (Number.isNaN(waited) && doubt.updates >= LONGEST_EVENT)) this.settle(doubt);
    }
    const open = this.since.get(instrument);
    // A snapshot can carry an old time.
    if (open && (time > open.latest || Number.isNaN(open.latest))) open.latest = time;
    if (isSnapshot) this.agrees(instrument, true);
  }

  /** An update showed no fault. `isVerified` if the book is known to be right. */
  agrees(instrument: number, isVerified: boolean): void {
    if (this.flags[instrument] & DOUBTED) this.doubts.delete(instrument);
    this.flags[instrument] &= UNTRUSTED;
    const open = isVerified ? this.since.get(instrument) : undefined;
    if (!open) return;
    this.listener.untrusted(open.fault, open.latest);
    this.since.delete(instrument);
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
    this.listener.wentWrong(fault);
    if (this.trusts(instrument)) this.since.set(instrument, { fault, latest: fault.time });
    this.flags[instrument] |= UNTRUSTED;
    // A negative level is removed, so the next one is another fault.
    if (fault.kind !== "negative_level") this.flags[instrument] |= STANDING << index;
  }

  /** The recording has ended, and nothing more can put a book right. */
  finish(): void {
    for (const doubt of this.doubts.values()) this.settle(doubt);
    for (const { fault } of this.since.values()) this.listener.untrusted(fault, Number.NaN);
    this.since.clear();
  }

  private settle({ fault, updates }: Doubt): void {
    this.doubts.delete(fault.instrument);
    this.flags[fault.instrument] &= ~DOUBTED;
    this.confirm(fault, updates);
  }
}
