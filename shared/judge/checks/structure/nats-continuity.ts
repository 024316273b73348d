import { count, counted, percent } from "../../../base/wording.js";
import { type Batch, EMPTY, type Place } from "../../../model/batch.js";
import { type Sample, worse } from "../../../model/result.js";
import type { Finding } from "../../../model/verdict.js";
import { limitsText, skip } from "../../../model/verdict.js";
import { LATE, REDELIVERED, RESET } from "../../ledger/recorder-sequence.js";
import { anyWarns, defineCheck, gradeAny, type Meter, type Scan } from "../check.js";
import { Incidents } from "../incidents.js";
import { type LineTimes, lineTimes } from "../meters/line-times.js";
import { Widest } from "../meters/widest.js";
import { Samples } from "../samples.js";

/** A late line can fill only the newest gaps. Older ones are incidents for good. */
const OPEN_GAPS = 128;

interface Gap {
  /** The numbers on either side of it, and when they came. */
  after: number;
  before: number;
  start: number;
  end: number;
  lost: number;
}

const describe = ({ lost, after }: Gap): string => `${count(lost)} missing after ${after}`;

class Continuity implements Meter {
  received = 0;
  missing = 0;
  gaps = 0;
  resets = 0;
  readonly samples = new Samples();
  /** Lines since the last stamp. `PONG`, `[]` and a broken line have no stamp, but each used up a number. */
  private unstamped = 0;
  private lastTime = Number.NaN;
  private readonly open: Gap[] = [];
  private readonly found = new Incidents();

  /** Set where holes are expected, so that no one of them need be a loss. */
  private readonly widest: Widest<Gap & { place: Place }> | undefined;

  constructor(
    private readonly clock: LineTimes,
    { source, sampleLimit }: Scan,
  ) {
    this.widest = source.omitted() ? new Widest(sampleLimit) : undefined;
  }

  add(batch: Batch): void {
    const { length, recorder_step, recorder_seq, class: lineClass } = batch.lines;
    const { times } = this.clock;
    for (let line = 0; line < length; line++) {
      const step = recorder_step[line];
      if (Number.isNaN(step)) {
        if (lineClass[line] !== EMPTY) this.unstamped++;
        continue;
      }
      if (step === REDELIVERED) continue;
      this.received++;
      if (step === LATE) this.fill(recorder_seq[line]);
      else if (step === RESET) this.reset(batch, line, recorder_seq[line]);
      else if (step > 1) this.gap(batch, line, step);
      this.unstamped = 0;
      if (step > 0 || step === RESET) this.lastTime = times[line];
    }
  }

  evidence(): Sample[] {
    const widest = this.widest
      ?.list()
      .map((gap) => ({ ...gap.place, detail: `${count(gap.lost)} missing or unconverted after ${gap.after}` }));
    return [...this.samples.list, ...(widest ?? [])];
  }

  /** Among expected holes, only one that is wider than all the unconverted lines is sure to hold a loss. */
  incidents(unconverted: number): Finding[] {
    for (const gap of this.widest?.list() ?? []) if (gap.lost > unconverted) this.open.push(gap);
    this.settle(this.open.length);
    return this.found.list();
  }

  private fill(seq: number): void {
    this.missing = Math.max(0, this.missing - 1);
    const gap = this.open.findLast(({ after, before }) => after < seq && seq < before);
    if (gap) gap.lost--;
  }

  private settle(gaps: number): void {
    for (const gap of this.open.splice(0, gaps)) {
      if (gap.lost > 0) this.found.add(null, gap.start, gap.end, () => `recorder messages: ${describe(gap)}`);
    }
  }

  private reset(batch: Batch, line: number, seq: number): void {
    this.resets++;
    this.samples.add(batch, line, `the counter starts again at ${seq}`);
  }

  private gap(batch: Batch, line: number, step: number): void {
    const explained = Math.min(step - 1, this.unstamped);
    const lost = step - 1 - explained;
    this.received += explained;
    if (lost === 0) return;
    this.missing += lost;
    this.gaps++;
    if (this.widest && lost <= this.widest.floor) return;
    const before = batch.lines.recorder_seq[line];
    const gap = { after: before - step, before, start: this.lastTime, end: this.clock.times[line], lost };
    if (this.widest) {
      this.widest.add({ ...gap, place: batch.place(line) });
      return;
    }
    if (this.samples.wanted) this.samples.add(batch, line, describe(gap));
    if (this.open.push(gap) > OPEN_GAPS) this.settle(OPEN_GAPS / 4);
  }
}

export const natsContinuity = defineCheck({
  name: "nats_continuity",
  level: "structure",
  about: "Gaps in the recorder's own sequence, _nats_seq, over all types together.",
  rule: "A counter reset also warns. In the recorder's Parquet, lines that a manifest counts as unconverted explain holes. Holes in loose Parquet files are not judged.",
  remedy:
    "The archiver reconnected or restarted, or a file was lost. The missing messages can be had only from the broker, while it keeps them.",
  limits: anyWarns("messages missing"),
  measure: (scan) => new Continuity(scan.shared(lineTimes), scan),
  judge(scan, limits, meter) {
    const { received, missing: holes, gaps, resets, samples } = meter;
    if (received === 0) return skip("the lines have no recorder stamps");
    if (holes > 0 && scan.source.whyHolesAreMoot) return skip(scan.source.whyHolesAreMoot);
    const unconverted = scan.source.omitted();
    const explained = Math.min(holes, unconverted ?? 0);
    const missing = holes - explained;
    const expected = received + holes;
    const share = missing / expected;
    const status = worse(gradeAny(share, limits), resets > 0 ? "warn" : "pass");
    const numbers = `${count(missing)} of ${count(expected)}; ${limitsText(limits.warn, limits.fail)}`;
    const restarts = resets > 0 ? `, and the counter was reset ${counted(resets, "time")}` : "";
    const besides = explained > 0 ? `, besides ${counted(explained, "line")} that the recorder did not convert` : "";
    const doubt = unconverted === undefined && holes > 0 ? ", or were not converted: no manifest counts those" : "";
    return {
      status,
      detail: `${percent(share)} of recorder messages are missing (${numbers})${besides}${doubt}${restarts}`,
      metrics: { rate: share, missing, expected, gaps, resets, ...(explained > 0 && { unconverted: explained }) },
      samples: missing > 0 ? meter.evidence() : resets > 0 ? samples.list : [],
      incidents: missing > 0 ? meter.incidents(explained) : [],
    };
  },
});
