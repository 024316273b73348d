import { DAY, MINUTE, type Window } from "../../base/time.js";
import type { DecodedBatch } from "../../model/batch.js";
import { lineTimes } from "./times.js";

/** Lines of a batch, from `from` up to `to`, that belong to one day. `start` and `end` span those of that day's times. */
export interface DayRun extends Window {
  /** Days since the epoch, or NaN until a line has had a time. */
  day: number;
  from: number;
  to: number;
}

const dayOf = (time: number): number => Math.floor(time / DAY);

/** Cuts a batch where its date changes. `day` is that of the line before, and a line with no time stays with that one. */
export function dayRuns(batch: DecodedBatch, length: number, day: number): DayRun[] {
  const { times, isReceived } = lineTimes(batch);
  const open = (day: number, from: number): DayRun => ({
    day,
    from,
    to: length,
    start: Number.POSITIVE_INFINITY,
    end: 0,
  });
  const runs = [open(day, 0)];
  let [run] = runs;
  for (let line = 0; line < length; line++) {
    const time = times[line];
    if (!(time > 0)) continue;
    if (Number.isNaN(run.day)) run.day = dayOf(time);
    if (dayOf(time) !== run.day) {
      let next = line + 1;
      while (next < length && !(times[next] > 0)) next++;
      // Lines keep their order through a stray time, a clock that steps back at midnight, and an exchange's stale times.
      const isStray = dayOf(times[next]) === run.day;
      const isStale = time < run.day * DAY && (!isReceived || time > run.day * DAY - MINUTE);
      if (isStray || isStale) continue;
      run.to = line;
      run = open(dayOf(time), line);
      runs.push(run);
    }
    run.start = Math.min(run.start, time);
    run.end = Math.max(run.end, time);
  }
  return runs.filter(({ from, to }) => from < to);
}
