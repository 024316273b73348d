import type { CheckResult } from "../../shared/model/result.js";
import { seeded } from "../../shared/sample/random.js";
import type { SampleFeed } from "../../test/sample/dialects.js";
import type { HealthyDay } from "./chain.js";
import { chainedDays, judgedOn } from "./chain.js";
import type { Fault } from "./fault.js";
import type { Judged } from "./judge.js";
import type { Row } from "./rows.js";
import { differing, liesIn } from "./rows.js";

/** At a rate of 0 a fault strikes once. No rung lies on a default limit, where chance would decide. */
export const LADDER = [0, 0.003, 0.03, 0.3, 0.9];
/** Every fault that a venue's data can show is to be caught at this rate. */
export const BAR = 0.3;
export const TRIAL_LINES = 10_000;

/** A day without a fault, and what the checks say of it. */
export interface Control extends HealthyDay, Judged {}

export interface Result {
  /** The checks that the fault makes worse than they are on the same day without it. */
  worse: CheckResult[];
  isHeld: boolean;
  /** The day is held, or every row that the fault changed, added or lost lies in an incident. */
  isCaught: boolean;
  /** Those checks, and any other with an incident around such a row. */
  checks: string[];
  /** The wrong rows of a promoted day that lie in no incident. */
  escaped: Row[];
}

export async function controlDay(feed: SampleFeed, seed: number, books = true): Promise<Control> {
  const day = await chainedDays({ feed, seed, books, lines: TRIAL_LINES, realistic: true });
  return { ...day, ...(await judgedOn(day, day)) };
}

/** Undefined if the fault changes no byte. */
export async function trial(fault: Fault, day: Control, rate: number): Promise<Result | undefined> {
  const { lines, damage } = fault.inject(day, { rate, random: seeded(1000 + (day.options.seed ?? 0)) });
  const same = (at: number): boolean =>
    lines[at].text === day.lines[at].text && lines[at].latency === day.lines[at].latency;
  if (!damage && lines.length === day.lines.length && lines.every((_, at) => same(at))) return undefined;
  const { found, incidents, rows } = await judgedOn(day, { lines, damage });
  const worse = found.filter(({ check, status }) => {
    const before = day.found.find((result) => result.check === check)?.status;
    return before === undefined || (before === "warn" && status === "fail");
  });
  const isHeld = worse.some(({ status }) => status === "fail");
  const wrong = isHeld ? [] : differing(day.rows, rows);
  const marking = incidents.filter((incident) => wrong.length > 0 && liesIn(wrong[0], [incident]));
  const checks = [...new Set([...worse, ...marking].map(({ check }) => check))];
  const escaped = wrong.filter((row) => !liesIn(row, incidents));
  return { worse, isHeld, checks, escaped, isCaught: checks.length > 0 && escaped.length === 0 };
}

export interface Outcome {
  /** The lowest of the unbroken run of rates at which it is caught on every day. */
  caught: number | undefined;
  /** The same for a failure, which holds the day. */
  held: number | undefined;
  /** The checks that spoke at the smallest rate. */
  checks: string[];
  /** The run does not reach the top of the ladder. */
  missedAtTop: boolean;
  /** False if the venue's messages have nothing that the fault changes. */
  applies: boolean;
}

/** Walks down the ladder until a day gets through, after a catch or at the bar. */
export async function descend(fault: Fault, days: readonly Control[], ladder = LADDER): Promise<Outcome> {
  const outcome: Outcome = { caught: undefined, held: undefined, checks: [], missedAtTop: false, applies: false };
  for (const rate of ladder.toSorted((a, b) => b - a)) {
    const results: Result[] = [];
    for (const day of days) {
      const result = await trial(fault, day, rate);
      outcome.applies ||= result !== undefined;
      if (!result?.isCaught) break;
      results.push(result);
    }
    if (results.length < days.length) {
      if (outcome.caught !== undefined || rate <= BAR) break;
      outcome.missedAtTop = true;
      continue;
    }
    const fails = results.every(({ isHeld }) => isHeld);
    if (fails && outcome.held === outcome.caught) outcome.held = rate;
    outcome.caught = rate;
    outcome.checks = [...new Set(results.flatMap(({ checks }) => checks))];
  }
  return outcome;
}
