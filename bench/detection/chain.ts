import type { ClosingState } from "../../shared/judge/state/closing-state.js";
import type { MarketEvent } from "../../shared/sample/events.js";
import type { SampleLine } from "../../test/sample/day.js";
import { recorded, renumbered, sampleEvents } from "../../test/sample/day.js";
import type { DayOptions } from "../../test/sample/plan.js";
import { DAY_MS } from "../../test/sample/plan.js";
import type { FaultyDay } from "./fault.js";
import type { Judged } from "./judge.js";
import { DATE, DAY_BEFORE, judged } from "./judge.js";

/** The second of two days on the same connections, and what the first left behind. */
export interface HealthyDay {
  options: DayOptions;
  events: readonly MarketEvent[];
  lines: readonly SampleLine[];
  /** The day before. */
  before: { events: readonly MarketEvent[]; lines: readonly SampleLine[]; closing: ClosingState | undefined };
}

export async function chainedDays(given: Omit<DayOptions, "date">): Promise<HealthyDay> {
  // The last lines of a run come when they are due only roughly, so it goes on for three hours more.
  const options = { ...given, date: DAY_BEFORE, days: 2.125 };
  const all = sampleEvents(options).filter(({ ms, latency = 0 }) => ms + latency < Date.parse(DATE) + DAY_MS);
  const first = all.findIndex(({ ms, latency = 0 }) => ms + latency >= Date.parse(DATE));
  const [events, lines] = [all.slice(0, first), recorded(all.slice(0, first), options)];
  const { closing } = await judged({ feed: options.feed, date: DAY_BEFORE, lines });
  const day = { options, before: { events, lines, closing } };
  return { ...day, events: all.slice(first), lines: linesOf(day, all.slice(first)) };
}

type Run = Pick<HealthyDay, "options" | "before">;

/** The day's lines if the venue had sent these events. Its numbers go on from the day before. */
export const linesOf = ({ options, before }: Run, events: readonly MarketEvent[]): SampleLine[] =>
  recorded([...before.events, ...events], options).slice(before.lines.length);

/** The day's lines if the recorder had been sent just these. */
export const numberedAnew = ({ before }: Run, lines: readonly SampleLine[]): SampleLine[] =>
  renumbered([...before.lines, ...lines]).slice(before.lines.length);

export const judgedOn = ({ options, before }: Run, day: FaultyDay): Promise<Judged> =>
  judged({ ...day, feed: options.feed, date: DATE, opening: before.closing });
