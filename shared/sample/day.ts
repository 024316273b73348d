import type { Frame, SampleVenue } from "./dialect.js";
import type { MarketEvent } from "./events.js";
import { plainEvents } from "./plain.js";
import { type Plan, planOf } from "./plan.js";
import { seeded } from "./random.js";

export interface SampleLine extends Frame {
  /** Exchange time, in epoch milliseconds. */
  ms: number;
  /** The recorder's number. Leave a line out after it has one, and the recorder has lost it. */
  seq: number;
  /** From exchange time to the recorder's stamp, in milliseconds, if it is not the usual. */
  latency?: number;
  /** What it tells of. A book's event has the true book with it. */
  event?: MarketEvent;
}

export const FIRST_SEQ = 1_000_001;

/** Turns events, in order, into lines. Bare text uses up a number too, though it has no brace to show it. */
export function recorder(plan: Plan): (event: MarketEvent) => SampleLine[] {
  const dialect = plan.venue.dialect(plan, seeded(~plan.seed));
  let seq = FIRST_SEQ;
  return (event) => {
    const say = dialect[event.kind === "replay" ? "trade" : event.kind] as (event: MarketEvent) => Frame[];
    const { ms, latency } = event;
    return say(event).map((frame) => ({ type: frame.type, text: frame.text, ms, seq: seq++, latency, event }));
  };
}

/** A healthy, made-up day of one feed, or a run of days, a line at a time. The same plan always gives the same lines. */
export function* play(plan: Plan, events = plainEvents): Generator<SampleLine> {
  const record = recorder(plan);
  let written = 0;
  for (const event of events(plan, () => written)) {
    for (const line of record(event)) if (written++ < plan.lines) yield line;
    if (written >= plan.lines) return;
  }
}

export const plainDays = (venue: SampleVenue, date: string, days = 1): SampleLine[] => [
  ...play(planOf(venue, { date, days })),
];
