import type { CheckResult } from "../../shared/model/result.js";
import { below, seeded } from "../../shared/sample/random.js";
import type { DayOptions } from "../../test/sample/day.js";
import type { SampleFeed } from "../../test/sample/dialects.js";
import { SAMPLE_FEEDS } from "../../test/sample/dialects.js";
import { chainedDays, judgedOn } from "./chain.js";
import { DATE } from "./judge.js";

export interface Alarm {
  day: DayOptions;
  result: CheckResult;
}

/** The seed, feed and size also decide how the day was recorded. */
export function healthyDay(feed: SampleFeed, seed: number, lines: number): DayOptions {
  const random = seeded(-(seed * SAMPLE_FEEDS.length + SAMPLE_FEEDS.indexOf(feed)) * lines);
  const day = {
    ...{ feed, date: DATE, seed, lines, realistic: true },
    instruments: [3, 12, 50, 200][below(random, 4)],
    depth: [10, 10, 25, 100][below(random, 4)],
    older: random() < 0.25,
    books: random() < 0.7,
    expiring: random() < 0.5,
  };
  // A thin day of many instruments would be nothing but the snapshots of its reconnects and new markets.
  const instruments = Math.min(day.instruments, Math.floor(lines / (day.expiring ? 200 : 50)));
  return { ...day, instruments, newer: !day.older && random() < 0.5 };
}

export async function falseAlarms(day: DayOptions): Promise<Alarm[]> {
  const run = await chainedDays(day);
  return (await judgedOn(run, run)).found.map((result) => ({ day, result }));
}
