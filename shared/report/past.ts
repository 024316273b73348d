import { DAY, toDate, toMicros } from "../base/time.js";
import { count, counted, percent } from "../base/wording.js";
import type { Limits } from "../judge/checks/runner.js";
import { isAbsent } from "../lifecycle/advice.js";
import type { Platform } from "../lifecycle/ports.js";
import { findReport } from "../lifecycle/reports.js";
import type { DatasetState } from "../lifecycle/state.js";
import type { Report } from "../model/report.js";
import type { CheckResult, Status } from "../model/result.js";
import { type Content, html } from "./html.js";
import { STATUS_TONES } from "./outcome.js";

/** Each check's value on the days that lead up to one day. */

export const PAST_DAYS = 60;

/** A metric, and the names of the limits that it is held against. */
interface Measure {
  metric: string;
  warn?: string;
  fail?: string;
  shown(value: number): string;
}

const inUnit = (unit: string) => (value: number) => count(Math.round(value)) + unit;

/** A check's value is the first of these that it has. */
const MEASURES: readonly Measure[] = [
  { metric: "score", warn: "score", shown: inUnit("") },
  { metric: "longest_seconds", warn: "seconds", shown: inUnit(" s") },
  { metric: "minutes_missed", warn: "minutes", shown: inUnit(" min") },
  ...["rate", "coverage", "uptime", "share"].map((metric) => ({ metric, warn: "warn", fail: "fail", shown: percent })),
  { metric: "median_ms", shown: inUnit(" ms") },
  { metric: "rows", shown: inUnit("") },
  { metric: "instruments", shown: inUnit("") },
];

interface Reading {
  status: Status;
  measure?: Measure;
  value: number;
}

/** What is kept of a day's report, by check. */
export interface PastDay {
  date: string;
  readings: ReadonlyMap<string, Reading>;
}

function readingOf({ status, metrics }: CheckResult): Reading {
  const measure = MEASURES.find(({ metric }) => Number.isFinite(metrics[metric]));
  return { status, measure, value: measure ? (metrics[measure.metric] as number) : 0 };
}

/** A day that never came has no readings, whatever its checks made of no data. */
export const pastDay = (state: DatasetState, report: Report | undefined): PastDay => ({
  date: state.date,
  readings: new Map(isAbsent(state) ? [] : report?.checks.map((result) => [result.check, readingOf(result)])),
});

export const loadPastDay = async (platform: Platform, state: DatasetState): Promise<PastDay> =>
  pastDay(state, state.report === null ? undefined : await findReport(platform, state.report));

/** The first date of the days that end with this one. */
export const pastStart = (date: string): string => toDate(toMicros(date) - (PAST_DAYS - 1) * DAY);

const [STEP, HEIGHT, MARGIN] = [3, 30, 3];

/** A dot for each day, in its result's colour, between the lines of the limits. `days` end with the page's own. */
export function pastPlot(check: string, days: readonly PastDay[], limits: Limits[string] = {}): Content {
  const judged = days.flatMap(({ date, readings }) => {
    const reading = readings.get(check);
    return reading && reading.status !== "skip" ? [{ date, ...reading }] : [];
  });
  const measure = judged.findLast((day) => day.measure)?.measure;
  const points = judged.filter((day) => day.measure === measure);
  if (points.length === 0) return undefined;
  const bounds = (["warn", "fail"] as const).flatMap((name) => {
    const limit: number | undefined = limits[measure?.[name] ?? ""];
    return limit === undefined ? [] : [[name, limit] as const];
  });
  const values = points.map(({ value }) => value);
  const scale = [...values, ...bounds.map(([, limit]) => limit)];
  const [least, most] = [Math.min(...scale), Math.max(...scale)];
  const y = (value: number): string =>
    (HEIGHT - MARGIN - (most > least ? (value - least) / (most - least) : 0.5) * (HEIGHT - 2 * MARGIN)).toFixed(1);
  const first = toMicros(pastStart(days[days.length - 1].date));
  const x = (date: string): number => MARGIN + (STEP * (toMicros(date) - first)) / DAY;
  const width = 2 * MARGIN + STEP * (PAST_DAYS - 1);

  const lines = bounds.map(
    ([name, limit]) => html`<path class="limit ${STATUS_TONES[name]}" d="M0 ${y(limit)}H${width}"/>`,
  );
  const dots = (["pass", "warn", "fail"] as const).map((wanted) => {
    const path = points.filter(({ status }) => status === wanted).map(({ date, value }) => `M${x(date)} ${y(value)}h0`);
    return path.length > 0 && html`<path class="${STATUS_TONES[wanted]}" d="${path}"/>`;
  });
  const range = measure
    ? [...new Set([Math.min(...values), Math.max(...values)].map(measure.shown))].join(" to ")
    : `${count(points.filter(({ status }) => status === "pass").length)} passed`;
  const held = bounds.map(([name, limit]) => `${name} ${measure?.shown(limit)}`).join(", ");
  return html`<div class="past"><svg viewBox="0 0 ${width} ${HEIGHT}" aria-hidden="true">${lines}${dots}</svg><small>${counted(points.length, "day")}: ${range}${held && html`<br>${held}`}</small></div>`;
}
