import type { Window } from "../../../base/time.js";
import { MINUTE, toIso } from "../../../base/time.js";
import { clipped, count, counted, lasting, percent } from "../../../base/wording.js";
import { aboutDataset, skip } from "../../../model/verdict.js";
import { quietIn } from "../../config/quiet-hours.js";
import { amount, defineCheck, rate } from "../check.js";
import type { Life, Pause } from "../meters/lives.js";
import { LEAST_PAUSE, Lives, USUAL_GAPS } from "../meters/lives.js";
import { endings } from "./endings.js";

/** An instrument has a pace once it has had data in this many minutes. */
const ESTABLISHED = 10;

/** How many of the rising `values` are at most `value`. */
function countUpTo(values: readonly number[], value: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For each of the minutes, how many of the windows touch it. */
function overlaps(minutes: readonly number[], windows: readonly Window[]): number[] {
  const steps = new Float64Array(minutes.length + 1);
  for (const { start, end } of windows) {
    steps[countUpTo(minutes, start - MINUTE)]++;
    steps[countUpTo(minutes, end)]--;
  }
  let open = 0;
  return minutes.map((_, at) => {
    open += steps[at];
    return open;
  });
}

/** When an instrument whose data ends there can really have stopped. */
const stopOf = ({ end, meanGap }: Life): Window => ({ start: end, end: end + USUAL_GAPS * meanGap });

export const instrumentSilence = defineCheck({
  name: "instrument_silence",
  title: "Many instruments stop at once",
  level: "market",
  about: "Moments at which many instruments fall silent together, while the rest of the feed goes on.",
  rule: "An instrument is silent after 30 minutes in which, at its own pace, it was due to have data. Markets that end do not count: those that settle, close or are decided, and as many as new ones replace. One that stops alone cannot be told from one that expired. It never fails.",
  remedy:
    "One of several connections or subscriptions was dropped. Restart the connector. If these markets are shut at those times, set quiet_hours in the config.",
  limits: {
    warn: rate(0.3, "Warn when this share of the active instruments stops"),
    prediction_warn: rate(0.8, "The same in a prediction market, where the contracts of one event end together"),
    min_instruments: amount(3, "The fewest instruments that must stop"),
    prediction_min_instruments: amount(10, "The same in a prediction market"),
    minutes: amount(20, "A silent instrument was due to have data in this many minutes"),
  },
  measure(scan) {
    scan.shared(endings);
    return new Lives(scan);
  },
  judge(scan, limits, meter) {
    const { names, venue, quietHours, recording } = scan;
    const [share, least] = venue.traits.predictionMarket
      ? [limits.prediction_warn, limits.prediction_min_instruments]
      : [limits.warn, limits.min_instruments];
    const lives = meter.all();
    const established = lives.filter(({ minutes }) => minutes >= ESTABLISHED);
    if (established.length <= least)
      return skip(`it takes over ${counted(least, "instrument")} with data in ${ESTABLISHED} minutes`);

    // Time is counted in the minutes when the feed had data, so an outage of all of it is no pause.
    const live = [...meter.minutes].sort((a, b) => a - b);
    const end = recording.window?.end ?? live[live.length - 1] + MINUTE;
    const quiet = quietIn(quietHours, { start: live[0], end });
    const minutes = live.filter((minute) => !quiet.some((shut) => minute >= shut.start && minute < shut.end));
    const openTime = (pause: Pause): number =>
      MINUTE * (countUpTo(minutes, pause.until - MINUTE) - countUpTo(minutes, pause.end));
    const stopped = lives.filter((life) => !scan.shared(endings).explains(life.instrument, life.end));
    const pauses = [...meter.pauses, ...stopped.map((life) => ({ ...life, until: end }))].filter(
      (pause) => openTime(pause) >= LEAST_PAUSE,
    );
    const telling = pauses.filter(
      (pause) => pause.minutes >= ESTABLISHED && openTime(pause) >= limits.minutes * pause.meanGap,
    );

    const stops = overlaps(minutes, telling.map(stopOf));
    const active = overlaps(
      minutes,
      established.map((life) => ({ start: life.start, end: stopOf(life).end })),
    );
    const replacing = overlaps(
      minutes,
      lives.flatMap(({ start }) =>
        start > live[0] + LEAST_PAUSE ? { start: start - LEAST_PAUSE, end: start + LEAST_PAUSE } : [],
      ),
    );
    const moments = minutes
      .map((time, at) => ({ time, silent: stops[at] - replacing[at], of: active[at] }))
      .filter(({ silent, of }) => silent >= Math.max(1, least, share * of));
    const bounds = `warn limit ${percent(share)} of instruments, and at least ${count(least)}`;
    if (moments.length === 0)
      return {
        status: "pass",
        detail: `instruments never stop together (${bounds})`,
        metrics: { rate: 0, instruments: 0 },
      };

    const times = moments.map(({ time }) => time);
    const struck = pauses.filter(
      (pause) => countUpTo(times, stopOf(pause).end + LEAST_PAUSE) > countUpTo(times, pause.end - LEAST_PAUSE),
    );
    const { time, silent, of } = moments.reduce((most, moment) => (moment.silent > most.silent ? moment : most));
    const describe = (pause: Pause): string =>
      `no data for ${lasting(pause.until - pause.end)} from ${toIso(pause.end)}, as with many other instruments`;
    return {
      status: "warn",
      detail: `${count(silent)} of ${counted(of, "instrument")} fell silent around ${toIso(time)} while others went on (${bounds})`,
      metrics: {
        rate: Math.min(1, silent / of),
        instruments: new Set(struck.map(({ instrument }) => instrument)).size,
      },
      samples: struck
        .slice(0, scan.sampleLimit)
        .map((pause) => aboutDataset(`${clipped(names.text(pause.instrument))}: ${describe(pause)}`)),
      incidents: struck.map((pause) => ({
        instrument: names.text(pause.instrument),
        ts_start: pause.end + 1,
        ts_end: pause.until - 1,
        detail: describe(pause),
      })),
    };
  },
});
