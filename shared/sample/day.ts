import type { Frame } from "./dialect.js";
import type { MarketEvent } from "./events.js";
import { plainEvents } from "./plain.js";
import { type DayOptions, type Plan, planOf } from "./plan.js";
import { seeded } from "./random.js";
import { realisticEvents } from "./realistic.js";

export type { DayOptions };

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

const FIRST_SEQ = 1_000_001;

/** Turns events, in order, into lines. Bare text uses up a number too, though it has no brace to show it. */
function recorder(plan: Plan): (event: MarketEvent) => SampleLine[] {
  const dialect = plan.venue.dialect(plan, seeded(~plan.seed));
  let seq = FIRST_SEQ;
  return (event) => {
    const say = dialect[event.kind === "replay" ? "trade" : event.kind] as (event: MarketEvent) => Frame[];
    const { ms, latency } = event;
    return say(event).map((frame) => ({ type: frame.type, text: frame.text, ms, seq: seq++, latency, event }));
  };
}

function* play(plan: Plan, heard?: MarketEvent[]): Generator<SampleLine> {
  const record = recorder(plan);
  let written = 0;
  for (const event of (plan.realistic ? realisticEvents : plainEvents)(plan, () => written)) {
    heard?.push(event);
    for (const line of record(event)) if (written++ < plan.lines) yield line;
    if (written >= plan.lines) return;
  }
}

/** A healthy, made-up day of one feed, or a run of days, a line at a time. The same options always give the same lines. */
export const sampleDay = (options: DayOptions): Generator<SampleLine> => play(planOf(options));

/** The events behind that day. Edit them, and `recorded` gives the lines of a venue that sent those instead. */
export function sampleEvents(options: DayOptions): MarketEvent[] {
  const events: MarketEvent[] = [];
  for (const _line of play(planOf(options), events));
  return events;
}

export const recorded = (events: readonly MarketEvent[], options: DayOptions): SampleLine[] =>
  events.flatMap(recorder(planOf(options)));

/** Numbers the lines again, as if the recorder had been sent just these. */
export const renumbered = (lines: readonly SampleLine[]): SampleLine[] =>
  lines.map((line, index) => ({ ...line, seq: FIRST_SEQ + index }));
