import type { Window } from "../../../base/time.js";
import type { Batch, MarketRows } from "../../../model/batch.js";
import type { Meter, Scan } from "../check.js";

/** When the recording ran, and whether any of it belongs to the window. */
export class Extent implements Meter {
  /** The span of the live rows. */
  first = Number.POSITIVE_INFINITY;
  last = Number.NEGATIVE_INFINITY;
  /** When the recorder last received anything, a heartbeat included. */
  lastReceived = Number.NEGATIVE_INFINITY;
  timedRows = 0;
  rowsInside = 0;

  constructor(private readonly window: Window | undefined) {}

  add({ market, lines }: Batch): void {
    for (const table of market) this.addRows(table);
    let latest = this.lastReceived;
    for (let line = 0; line < lines.length; line++) if (lines.ts_recv[line] > latest) latest = lines.ts_recv[line];
    this.lastReceived = latest;
  }

  private addRows({ length, time, is_snapshot }: MarketRows): void {
    const { start, end } = this.window ?? { start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };
    let { first, last } = this;
    let timed = 0;
    let inside = 0;
    for (let row = 0; row < length; row++) {
      const at = time[row];
      if (Number.isNaN(at)) continue;
      timed++;
      if (at >= start && at < end) inside++;
      if (is_snapshot[row] === 1) continue;
      if (at < first) first = at;
      if (at > last) last = at;
    }
    this.first = first;
    this.last = last;
    this.timedRows += timed;
    this.rowsInside += inside;
  }
}

export const extent = ({ recording }: Scan): Extent => new Extent(recording.window);
