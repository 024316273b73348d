import { MINUTE, SECOND } from "../../base/time.js";
import type { Batch, MarketRows } from "../../model/batch.js";
import type { Finding } from "../../model/verdict.js";
import type { Meter } from "../checks/check.js";

/** Rows that lag more than this are clock_skew's concern. */
const LONGEST = MINUTE;
/** The lost message may itself have lagged more than its neighbours: as much as any of the day did, up to this. */
const STRAGGLER = 5 * SECOND;

/**
 * How far receive time was from exchange time, minute by minute. A hole is found between two receive times, and the
 * rows in it are looked up by either clock, so it is widened by the lags around it.
 */
export class Lags implements Meter {
  /** By the minute's number: the least and the most lag. */
  private readonly minutes = new Map<number, Float64Array>();

  add({ market, lines }: Batch): void {
    for (const rows of market) this.addRows(rows, lines.ts_recv);
  }

  private addRows({ length, ts_event, line, is_snapshot }: MarketRows, received: Float64Array): void {
    let start = Number.NaN;
    let range: Float64Array = new Float64Array(2);
    for (let row = 0; row < length; row++) {
      const time = received[line[row]];
      const lag = time - ts_event[row];
      if (!(Math.abs(lag) <= LONGEST) || is_snapshot[row] === 1) continue;
      if (!(time >= start && time < start + MINUTE)) {
        const minute = Math.floor(time / MINUTE);
        start = minute * MINUTE;
        range = this.minutes.get(minute) ?? new Float64Array(2);
        this.minutes.set(minute, range);
      }
      if (lag < range[0]) range[0] = lag;
      if (lag > range[1]) range[1] = lag;
    }
  }

  widened(findings: readonly Finding[]): Finding[] {
    const ranges = [...this.minutes.values()];
    const anywhere = [
      Math.max(
        -STRAGGLER,
        ranges.reduce((least, range) => Math.min(least, range[0]), 0),
      ),
      Math.min(
        STRAGGLER,
        ranges.reduce((most, range) => Math.max(most, range[1]), 0),
      ),
    ];
    const near = (time: number, which: number): number[] => [
      anywhere[which],
      ...[-1, 0, 1].map((step) => this.minutes.get(Math.floor(time / MINUTE) + step)?.[which] ?? 0),
    ];
    return findings.map((finding) => ({
      ...finding,
      ts_start: finding.ts_start - Math.max(...near(finding.ts_start, 1)),
      ts_end: finding.ts_end - Math.min(...near(finding.ts_end, 0)),
    }));
  }
}

export const lags = (): Lags => new Lags();
