import { grown } from "../../../base/bytes.js";
import { SECOND, type Window } from "../../../base/time.js";
import type { Batch, MarketRows } from "../../../model/batch.js";
import type { Meter } from "../check.js";

/** The live data of a stretch of at most a minute. */
export interface Beat {
  first: number;
  last: number;
  /** A bit for each of its seconds that has data. */
  seconds: bigint;
}

/** How many of a beat's stretches of `length` seconds have data. */
export function momentsIn({ seconds }: Beat, length: number): number {
  let moments = 0;
  for (let rest = seconds; rest > 0n; rest >>= BigInt(length)) if (BigInt.asUintN(length, rest) > 0n) moments++;
  return moments;
}

/** A shard that has no slot counts only towards the feed. */
const SLOTS = 1024;

function fold(beats: Map<number, Beat>, start: number, beat: Beat): void {
  const known = beats.get(start) ?? beat;
  beats.set(start, {
    first: Math.min(known.first, beat.first),
    last: Math.max(known.last, beat.last),
    seconds: known.seconds | beat.seconds,
  });
}

const inOrder = (beats: Map<number, Beat>): Beat[] => [...beats.values()].sort((a, b) => a.first - b.first);

/**
 * When each shard had live data. Rows are sorted into beats by their own time, so a gap of a beat's length or more is
 * measured exactly, in whatever order the rows come.
 */
export class Pulse implements Meter {
  /** A slot is a shard's number plus one, or 0 for none. These hold each slot's open beat. */
  private readonly starts = new Float64Array(SLOTS).fill(Number.NaN);
  private readonly firsts = new Float64Array(SLOTS);
  private readonly lasts = new Float64Array(SLOTS);
  /** The end of the second that `lasts` lies in. */
  private readonly edges = new Float64Array(SLOTS);
  private readonly seconds = new BigUint64Array(SLOTS);
  /** The same bits in halves, which a row can set without a BigInt. */
  private readonly halves = new Int32Array(this.seconds.buffer);
  private readonly slots = new Map<number, Map<number, Beat>>();
  /** The slot that last carried each instrument, and when each slot last lost one to another. */
  private slotOf = new Int32Array(0);
  private readonly handedOver = new Float64Array(SLOTS);
  private readonly span: Window;
  private readonly origin: number;

  constructor(
    window: Window | undefined,
    private readonly beat: number,
    private readonly names: { size: number },
  ) {
    this.span = window ?? { start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };
    this.origin = window?.start ?? 0;
  }

  add({ market, lines }: Batch): void {
    this.slotOf = grown(this.slotOf, this.names.size);
    for (const table of market) this.addRows(table, lines.shard);
  }

  private addRows({ length, time, is_snapshot, line, instrument }: MarketRows, shards: Int32Array): void {
    const { lasts, edges, slotOf, handedOver } = this;
    const slots = lasts.length;
    for (let row = 0; row < length; row++) {
      if (is_snapshot[row] === 1) continue;
      const now = time[row];
      let slot = (shards[line[row]] + 1) | 0;
      if (slot < 0 || slot >= slots) slot = 0;
      if (now >= lasts[slot] && now < edges[slot]) lasts[slot] = now;
      else if (!this.mark(slot, now)) continue;
      if (slot === 0 || slotOf[instrument[row]] === slot) continue;
      handedOver[slotOf[instrument[row]]] = now;
      slotOf[instrument[row]] = slot;
    }
  }

  /** Takes a time that is not in order within the slot's latest second. False for none, or one outside the window. */
  private mark(slot: number, now: number): boolean {
    const { span, beat, origin, starts, firsts, lasts } = this;
    if (!(now >= span.start && now < span.end)) return false;
    if (!(now >= starts[slot] && now < starts[slot] + beat)) {
      this.close(slot);
      starts[slot] = origin + Math.floor((now - origin) / beat) * beat;
      firsts[slot] = now;
      lasts[slot] = now;
    }
    const second = ((now - starts[slot]) / SECOND) | 0;
    this.halves[2 * slot + (second >> 5)] |= 1 << (second & 31);
    if (now < firsts[slot]) firsts[slot] = now;
    if (now < lasts[slot]) return true;
    lasts[slot] = now;
    this.edges[slot] = Math.min(span.end, starts[slot] + (second + 1) * SECOND);
    return true;
  }

  private close(slot: number): void {
    const { seconds } = this;
    if (seconds[slot] === 0n) return;
    const beats = this.slots.get(slot) ?? new Map<number, Beat>();
    fold(beats, this.starts[slot], { first: this.firsts[slot], last: this.lasts[slot], seconds: seconds[slot] });
    this.slots.set(slot, beats);
    seconds[slot] = 0n;
  }

  instrumentsOn(shard: number): number[] {
    return [...this.slotOf.keys()].filter((id) => this.slotOf[id] === shard + 1);
  }

  /** `handedOver` is when an instrument of the shard last turned up on another, or 0. */
  finish(): { feed: Beat[]; shards: { shard: number; beats: Beat[]; handedOver: number }[] } {
    for (let slot = 0; slot < SLOTS; slot++) this.close(slot);
    const feed = new Map<number, Beat>();
    for (const beats of this.slots.values()) for (const [start, beat] of beats) fold(feed, start, beat);
    const shards = [...this.slots]
      .filter(([slot]) => slot > 0)
      .map(([slot, beats]) => ({ shard: slot - 1, beats: inOrder(beats), handedOver: this.handedOver[slot] }));
    return { feed: inOrder(feed), shards: shards.sort((a, b) => a.shard - b.shard) };
  }
}
