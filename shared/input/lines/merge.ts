import { HOUR } from "../../base/time.js";
import type { SourceBatch } from "../../model/batch.js";
import { joinStretches, type Stretch } from "./stretches.js";
import { lineTimes } from "./times.js";

/** A series of files, which is not opened until the merge has come to its first time. */
export interface Merged {
  first: number;
  batches: AsyncIterator<SourceBatch>;
}

/** Times that never go back, so that a file's lines keep their order. One time far ahead does not hold up the rest. */
function risingTimes(batch: SourceBatch, from: number): Float64Array {
  const { times } = lineTimes(batch);
  for (let line = 0, last = from; line < times.length; line++) {
    const time = times[line];
    if (time > last && (time - last < HOUR || times[line + 1] >= time || times.length === 1)) last = time;
    times[line] = last;
  }
  return times;
}

class Cursor {
  private batch: SourceBatch | undefined;
  private times: Float64Array = new Float64Array(0);
  private at = 0;
  /** The time of the last line in hand. */
  last: number;

  constructor(private readonly series: Merged) {
    this.last = series.first;
  }

  /** Whether it has lines left. */
  async fill(): Promise<boolean> {
    while (this.at === this.times.length) {
      const { done, value } = await this.series.batches.next();
      if (done) return false;
      this.batch = value;
      this.times = risingTimes(value, this.last);
      this.at = 0;
      this.last = this.times.at(-1) ?? this.last;
    }
    return true;
  }

  takeUntil(time: number): Stretch[] {
    const { at: from, times } = this;
    while (times[this.at] <= time) this.at++;
    return this.at > from ? [{ batch: this.batch as SourceBatch, from, to: this.at, times }] : [];
  }
}

/** Lines in the order of their times. `series` are in the order of their first times, which also settles ties. */
export async function* mergeByTime(series: readonly Merged[]): AsyncGenerator<SourceBatch> {
  let open: Cursor[] = [];
  for (let next = 0; ; ) {
    const filled = [];
    for (const cursor of open) if (await cursor.fill()) filled.push(cursor);
    open = filled;
    // No line that is still to be read can come before this time.
    let horizon = Math.min(...open.map(({ last }) => last));
    while (series[next]?.first < horizon) {
      const cursor = new Cursor(series[next++]);
      if (!(await cursor.fill())) continue;
      open.push(cursor);
      horizon = Math.min(horizon, cursor.last);
    }
    if (open.length === 0) return;
    // The first series that ends there may have more lines of that very microsecond, which come before later series'.
    const ending = open.findIndex(({ last }) => last === horizon);
    yield joinStretches(open.flatMap((cursor, at) => cursor.takeUntil(at <= ending ? horizon : horizon - 1)));
  }
}
