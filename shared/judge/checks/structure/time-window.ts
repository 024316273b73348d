import { SECOND, toIso, type Window } from "../../../base/time.js";
import { count, percent } from "../../../base/wording.js";
import type { Batch, MarketRows } from "../../../model/batch.js";
import { grade, limitsText, skip } from "../../../model/verdict.js";
import { defineCheck, duration, type Meter, MIN_ROWS, rate } from "../check.js";
import { NO_TIMES } from "../meters/slots.js";
import { Samples } from "../samples.js";

class Strays implements Meter {
  live = 0;
  outside = 0;
  readonly outsideByType: Float64Array;
  readonly samples = new Samples();

  constructor(
    private readonly allowed: Window,
    types: number,
  ) {
    this.outsideByType = new Float64Array(types);
  }

  add(batch: Batch): void {
    for (const table of batch.market) this.addRows(batch, table);
  }

  private addRows(batch: Batch, { length, time, is_snapshot, line, type }: MarketRows): void {
    const { start, end } = this.allowed;
    let live = 0;
    for (let row = 0; row < length; row++) {
      const at = time[row];
      if (is_snapshot[row] === 1 || Number.isNaN(at)) continue;
      live++;
      if (at >= start && at <= end) continue;
      this.outside++;
      this.outsideByType[type[row]]++;
      if (this.samples.wanted) this.samples.add(batch, line[row], `its time is ${toIso(at)}`);
    }
    this.live += live;
  }
}

export const timeWindow = defineCheck({
  name: "time_window",
  level: "structure",
  about: "The share of live rows whose time lies outside the dataset's window.",
  rule: "Snapshots are not counted. The fail limit also holds for each message type alone, so that busy books cannot hide misdated trades.",
  remedy: "Files were put under the wrong date, a backlog was archived after midnight, or a time is in the wrong unit.",
  limits: {
    warn: rate(0.01, "Warn above this share of live rows"),
    fail: rate(0.2, "Fail above this share of live rows"),
    margin_seconds: duration(300, "How far outside the window a row may lie"),
    min_rows: MIN_ROWS,
  },
  measure({ recording: { window }, venue }, limits) {
    const margin = limits.margin_seconds * SECOND;
    return window && new Strays({ start: window.start - margin, end: window.end + margin }, venue.messages.length);
  },
  judge(scan, limits, meter) {
    if (!meter) return skip("the window of loose captures is the span of their data");
    const { live, outside, samples } = meter;
    if (live === 0) return skip(NO_TIMES);
    const share = outside / live;
    const numbers = `${count(outside)} of ${count(live)}; ${limitsText(limits.warn, limits.fail)}`;
    const rowsOf = (index: number): number => Math.max(scan.ledger.typeRows[index], limits.min_rows);
    const [worst] = scan.venue.messages
      .map(({ type }, index) => ({ type, share: meter.outsideByType[index] / rowsOf(index) }))
      .sort((a, b) => b.share - a.share);
    const hidden = share <= limits.fail && worst.share > limits.fail;
    return {
      status: grade(share > limits.fail || hidden, share > limits.warn),
      detail: `${percent(share)} of live rows lie over ${limits.margin_seconds} s outside the window (${numbers})${hidden ? `, and ${percent(worst.share)} of ${worst.type} rows do` : ""}`,
      metrics: { rate: share, outside, live },
      samples: samples.list,
    };
  },
});
