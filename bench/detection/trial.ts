import type { CheckResult } from "../../shared/model/result.js";
import { recorded, sampleEvents } from "../../shared/sample/day.js";
import type { SampleFeed } from "../../shared/sample/dialects.js";
import { seeded } from "../../shared/sample/random.js";
import type { Fault, HealthyDay } from "./fault.js";
import { DATE, findings } from "./judge.js";

/** At a rate of 0 a fault strikes once. No rung lies on a default limit, where chance would decide. */
export const LADDER = [0, 0.003, 0.03, 0.3, 0.9];
export const TRIAL_LINES = 10_000;

export interface Control extends HealthyDay {
  /** What the checks say of the day without a fault. */
  found: CheckResult[];
}

export async function controlDay(feed: SampleFeed, seed: number, books = true): Promise<Control> {
  const options = { feed, date: DATE, seed, books, lines: TRIAL_LINES, realistic: true };
  const events = sampleEvents(options);
  const lines = recorded(events, options);
  return { options, events, lines, found: await findings(options, lines) };
}

/** The checks that the fault makes worse than they are on the same day without it. Undefined if it changes no byte. */
export async function trial(fault: Fault, day: Control, rate: number): Promise<CheckResult[] | undefined> {
  const { lines, damage } = fault.inject(day, { rate, random: seeded(1000 + (day.options.seed ?? 0)) });
  const same = (at: number): boolean =>
    lines[at].text === day.lines[at].text && lines[at].latency === day.lines[at].latency;
  if (!damage && lines.length === day.lines.length && lines.every((_, at) => same(at))) return undefined;
  return (await findings(day.options, lines, damage)).filter(({ check, status }) => {
    const before = day.found.find((result) => result.check === check)?.status;
    return before === undefined || (before === "warn" && status === "fail");
  });
}

export interface Outcome {
  /** The lowest of the unbroken run of rates at which every day draws a finding. */
  caught: number | undefined;
  /** The same for a failure, which holds the day. */
  held: number | undefined;
  /** The checks that spoke at the smallest rate. */
  checks: string[];
  /** The run does not reach the top of the ladder. */
  missedAtTop: boolean;
}

/** Walks down the ladder until, after a catch, a day gets through. */
export async function descend(fault: Fault, days: readonly Control[]): Promise<Outcome> {
  const outcome: Outcome = { caught: undefined, held: undefined, checks: [], missedAtTop: false };
  for (const rate of LADDER.toReversed()) {
    const results: CheckResult[][] = [];
    for (const day of days) {
      const worse = await trial(fault, day, rate);
      if (!worse?.length) break;
      results.push(worse);
    }
    if (results.length < days.length) {
      if (outcome.caught !== undefined) break;
      outcome.missedAtTop = true;
      continue;
    }
    const fails = results.every((worse) => worse.some(({ status }) => status === "fail"));
    if (fails && outcome.held === outcome.caught) outcome.held = rate;
    outcome.caught = rate;
    outcome.checks = [...new Set(results.flat().map(({ check }) => check))];
  }
  return outcome;
}
