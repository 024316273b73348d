import { toIso } from "../../../base/time.js";
import { clipped } from "../../../base/wording.js";
import type { Batch, MarketRows, Place } from "../../../model/batch.js";
import type { Status } from "../../../model/result.js";
import type { Verdict } from "../../../model/verdict.js";
import type { Scan } from "../check.js";
import { Incidents } from "../incidents.js";
import { Samples } from "../samples.js";

/** Where and when a market check found something. `time` is NaN for a row that has none. */
export interface Spot {
  instrument: number;
  time: number;
  place: Place;
}

export const spotOf = (batch: Batch, rows: MarketRows, row: number): Spot => ({
  instrument: rows.instrument[row],
  time: rows.time[row],
  place: batch.place(rows.line[row]),
});

/** A price or size in a message: no exponent for a small one, and no noise from arithmetic. */
export function shown(value: number): string {
  if (Number.isNaN(value)) return "none";
  return Math.abs(value) < 1e-3 ? value.toFixed(12).replace(/\.?0+$/, "") : String(Number(value.toPrecision(15)));
}

/** Widens a limit by a hair, so that a decimal that lies exactly on it is not pushed over by binary rounding. */
export const leniently = (limit: number): number => limit * (1 + 1e-9);

/** Past this many findings, each instrument's further ones make one range, so that a ruined day is no slower to judge. */
const MOST_PLACED = 50_000;

/** A market check's findings: the first few as samples, and all of them as incidents. */
export class Evidence {
  private readonly samples: Samples;
  private readonly incidents = new Incidents();
  private placed = 0;
  private readonly overflow = new Map<number, { start: number; end: number; detail: string }>();

  constructor(private readonly scan: Pick<Scan, "names" | "sampleLimit">) {
    this.samples = new Samples(scan.sampleLimit);
  }

  get wantsSample(): boolean {
    return this.samples.wanted;
  }

  /** `what` gives the value and what was expected. It is called only if the words will be kept. */
  add(spot: Spot, what: () => string): void {
    this.sample(spot, what);
    this.incident(spot, spot.time, what);
  }

  sample({ instrument, time, place }: Spot, what: () => string): void {
    if (!this.wantsSample) return;
    const when = Number.isNaN(time) ? "" : ` at ${toIso(time)}`;
    this.samples.list.push({ ...place, detail: `${clipped(this.scan.names.text(instrument))}${when}: ${what()}` });
  }

  /** The instrument is to be avoided from the spot's time until `end`. */
  incident({ instrument, time }: Spot, end: number, what: () => string): void {
    if (Number.isNaN(time)) return;
    if (this.placed++ < MOST_PLACED) {
      this.incidents.add(this.scan.names.text(instrument), time, end, what);
      return;
    }
    const range = this.overflow.get(instrument);
    if (range) {
      range.start = Math.min(range.start, time);
      range.end = Math.max(range.end, end);
    } else this.overflow.set(instrument, { start: time, end, detail: `${what()}; too many follow to list them` });
  }

  /** What stays within a check's limits is a market's usual noise, and leaves no incident. */
  verdict(status: Status, detail: string, metrics: Record<string, unknown>): Verdict {
    for (const [instrument, { start, end, detail }] of this.overflow) {
      this.incidents.add(this.scan.names.text(instrument), start, end, detail);
    }
    const incidents = status === "pass" ? [] : this.incidents.list();
    return { status, detail, metrics, samples: this.samples.list, incidents };
  }
}
