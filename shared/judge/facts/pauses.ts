import { firstIndex, sumOf } from "../../base/numbers.js";
import type { Window } from "../../base/time.js";
import { MINUTE } from "../../base/time.js";
import { lengthOf, without } from "../../base/windows.js";
import { LEAST_STOP, NIGHT, ONE_EVENT, PACE_WINDOW, SEVERAL, TELLING, UNLIKELY, USUAL_GAPS } from "../thresholds.js";

/** The time between two runs of messages, or between one and an end of the recording. */
export interface Pause extends Window {
  /** Without the time that is exempt. */
  length: number;
}

export interface Pace {
  /**
   * The length-biased mean pause: how long the pause is that a moment picked at random falls in. That is the period
   * of a steady stream, and twice the mean gap of a random one. Bursts do not shorten it.
   */
  usual: number;
  /** The plain mean, in which a second of unbroken messages counts as one. */
  mean: number;
}

export type PacedPause = Pause & Pace;

export const isUnusual = ({ length, usual }: PacedPause): boolean => length > USUAL_GAPS * usual;

export const isUnlikely = ({ length, usual }: PacedPause): boolean => length >= UNLIKELY * usual;

/** Whether the pause is too long even for a thin market that is idle overnight. */
export const isBeyondChance = ({ length, usual }: PacedPause): boolean =>
  length >= UNLIKELY * usual * (usual > MINUTE && length <= NIGHT ? 2 : 1);

/** Whether a pause that a loss lies in may well be chance. A thin market can fall still for far longer than is usual. */
export const mayBeLull = (pause: PacedPause): boolean =>
  !(pause.usual > MINUTE ? isBeyondChance(pause) : isUnusual(pause));

class Sums {
  count = 0;
  total = 0;
  squares = 0;

  add(length: number): void {
    this.count++;
    this.total += length;
    this.squares += length * length;
  }
}

/** The pauses of one kind of message, each of which can be held against those around it. */
export class Pauses {
  /** Pause `n` ends where run `n` starts. */
  readonly all: Pause[] = [];
  private readonly lengths: Float64Array;
  private readonly runLengths: Float64Array;

  /** `exempt` is time that shows no pace, in order. `opening` is the pace as the day before ended. */
  constructor(
    readonly runs: readonly Window[],
    readonly span: Window,
    exempt: readonly Window[] = [],
    private readonly opening?: Pace,
  ) {
    this.lengths = new Float64Array(runs.length + 1);
    this.runLengths = new Float64Array(runs.length);
    for (let at = 0; at <= runs.length; at++) {
      const start = at > 0 ? runs[at - 1].end : span.start;
      const end = at < runs.length ? runs[at].start : span.end;
      const length = exempt.length > 0 ? lengthOf(without({ start, end }, exempt)) : end - start;
      this.all.push({ start, end, length });
      this.lengths[at] = length;
      if (at < runs.length) this.runLengths[at] = runs[at].end - end;
    }
  }

  /** The index of the first pause that ends at or after this time. */
  indexAt(time: number): number {
    return firstIndex(this.runs.length, (at) => this.runs[at].start >= time);
  }

  /** Any window as a pause, with the pace around its middle. */
  at({ start, end }: Window): PacedPause {
    return { start, end, length: end - start, ...this.pace(this.indexAt((start + end) / 2)) };
  }

  /**
   * The same for a part of the messages, which come `meanGap` apart. When the whole slows down, so may the part. That
   * is measured outside the window, since inside it the whole is slower by the very lack of the part.
   */
  ofPart({ start, end }: Window, meanGap: number): PacedPause {
    const { usual } = this.pace(this.indexAt(start), PACE_WINDOW, this.indexAt(end));
    const slowdown = Math.max(1, (usual * this.runs.length) / (this.span.end - this.span.start));
    return { start, end, length: end - start, usual: slowdown * meanGap, mean: meanGap };
  }

  atLeast(least: number, reach = PACE_WINDOW): PacedPause[] {
    const found: PacedPause[] = [];
    for (let at = 0; at < this.all.length; at++) {
      if (!(this.lengths[at] >= least)) continue;
      const { start, end, length } = this.all[at];
      const { usual, mean } = this.pace(at, reach);
      found.push({ start, end, length, usual, mean });
    }
    return found;
  }

  /** The pace before a pause or after it, whichever is slower, since a market slows down into its quiet hours. */
  pace(index: number, reach = PACE_WINDOW, last = index): Pace {
    const sides = [this.side(index, -1, reach), this.side(last, 1, reach)];
    const known = sides.filter(({ beats }) => beats >= TELLING);
    const paces: Pace[] = index === 0 && this.opening ? [...known, this.opening] : known;
    const [slower] = paces.sort((a, b) => b.usual - a.usual);
    // Too few messages to show a pace are taken for a very thin stream.
    const usual = Math.max(LEAST_STOP / 2, ...sides.map((side) => side.usual || 0));
    return slower ? { usual: slower.usual, mean: slower.mean } : { usual, mean: usual };
  }

  /** A thin day asks this for thousands of pauses, so it makes no list. */
  private side(index: number, step: number, reach: number): Pace & { beats: number } {
    const { lengths, runLengths } = this;
    const [others, many] = [new Sums(), new Sums()];
    const own = lengths[index];
    let peers = 0;
    let busy = 0;
    let covered = 0;
    for (let at = index + step; at >= 0 && at < lengths.length; at += step) {
      const run = runLengths[step < 0 ? at : at - 1];
      busy += run;
      covered += run;
      if (at === 0 || at === runLengths.length) break;
      const length = lengths[at];
      const isPeer = SEVERAL * length >= own && length > ONE_EVENT;
      if (isPeer) peers++;
      if (!isPeer || peers > SEVERAL) {
        covered += length;
        if (length > 0) (isPeer ? many : others).add(length);
      }
      if (covered >= reach && others.count + peers + busy / ONE_EVENT >= SEVERAL * TELLING) break;
    }
    // Outages come in clusters, so pauses of this one's size make it usual only if they are many, and most of the time.
    const counted = SEVERAL * (covered - many.total) < covered ? [others, many] : [others];
    const beats = sumOf(counted.map(({ count }) => count)) + busy / ONE_EVENT;
    const total = sumOf(counted.map(({ total }) => total)) + busy;
    const squares = sumOf(counted.map(({ squares }) => squares)) + busy * ONE_EVENT;
    return { beats, usual: squares / total, mean: total / beats };
  }
}
