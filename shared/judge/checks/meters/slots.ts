import { MINUTE, toIso, type Window } from "../../../base/time.js";
import { lengthOf, union, without } from "../../../base/windows.js";
import { counted } from "../../../base/wording.js";
import type { Batch, MarketRows } from "../../../model/batch.js";
import type { Sample } from "../../../model/result.js";
import { aboutDataset } from "../../../model/verdict.js";
import { type QuietHours, quietIn } from "../../config/quiet-hours.js";
import type { Meter, Scan } from "../check.js";

export const SLOT = 15 * MINUTE;

export interface Coverage {
  /** Empty slots that touch quiet hours are left out of both counts. */
  slots: number;
  empty: number;
  /** The stretches of empty slots. */
  samples: Sample[];
}

/** Live rows per 15 minutes. Slots count from the window's start, or from midnight for loose captures. */
export class Slots implements Meter {
  readonly origin: number;
  /** A window's last few minutes belong to the slot before them: on their own they could be empty by chance. */
  private readonly last: number;
  private readonly rows = new Map<number, number>();

  constructor(
    private readonly window: Window | undefined,
    private readonly quietHours: QuietHours,
    private readonly sampleLimit: number,
  ) {
    this.origin = window?.start ?? 0;
    this.last = window ? Math.max(0, Math.floor((window.end - window.start) / SLOT) - 1) : Number.POSITIVE_INFINITY;
  }

  /** NaN for no time, or one outside the window. */
  slotOf(time: number): number {
    if (this.window && !(time >= this.window.start && time < this.window.end)) return Number.NaN;
    return Math.min(this.last, Math.floor((time - this.origin) / SLOT));
  }

  add(batch: Batch): void {
    for (const table of batch.market) this.addRows(table);
  }

  private addRows({ length, time, is_snapshot }: MarketRows): void {
    for (let row = 0; row < length; ) {
      const slot = is_snapshot[row] === 1 ? Number.NaN : this.slotOf(time[row]);
      row++;
      if (Number.isNaN(slot)) continue;
      const start = this.origin + slot * SLOT;
      const end = Math.min(start + SLOT, this.window?.end ?? Number.POSITIVE_INFINITY);
      let rows = 1;
      for (; row < length && time[row] >= start && time[row] < end; row++) if (is_snapshot[row] !== 1) rows++;
      this.rows.set(slot, (this.rows.get(slot) ?? 0) + rows);
    }
  }

  /** Rows in each slot of the window. Empty for loose captures. */
  activity(): number[] {
    return Array.from({ length: this.window ? this.last + 1 : 0 }, (_, slot) => this.rows.get(slot) ?? 0);
  }

  /** Undefined for loose captures that have no live row with a time, and for an empty window that is all quiet. */
  coverage(): Coverage | undefined {
    const filled = [...this.rows.keys()].sort((a, b) => a - b);
    if (!this.window && filled.length === 0) return undefined;
    const [first, last] = this.window ? [0, this.last] : [filled[0], filled[filled.length - 1]];
    const timeOf = (slot: number): number => this.origin + slot * SLOT;
    const quiet = quietIn(this.quietHours, { start: timeOf(first), end: timeOf(last + 1) }).map(({ start, end }) => ({
      start: Math.floor((start - this.origin) / SLOT),
      end: Math.ceil((end - this.origin) / SLOT),
    }));
    const settled = union([...quiet, ...filled.map((slot) => ({ start: slot, end: slot + 1 }))]);
    const holes = without({ start: first, end: last + 1 }, settled);
    const samples = holes
      .slice(0, this.sampleLimit)
      .map(({ start, end }) =>
        aboutDataset(`no data from ${toIso(timeOf(start))} to ${toIso(timeOf(end))} (${counted(end - start, "slot")})`),
      );
    const empty = lengthOf(holes);
    return empty + filled.length > 0 ? { slots: empty + filled.length, empty, samples } : undefined;
  }
}

export const slots = ({ recording, quietHours, sampleLimit }: Scan): Slots =>
  new Slots(recording.window, quietHours, sampleLimit);

export const NO_TIMES = "no live row has a time";
