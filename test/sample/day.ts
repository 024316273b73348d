import { FIRST_SEQ, play, recorder, type SampleLine } from "../../shared/sample/day.js";
import type { MarketEvent } from "../../shared/sample/events.js";
import { plainEvents } from "../../shared/sample/plain.js";
import { type DayOptions, type Plan, planOf } from "./plan.js";
import { realisticEvents } from "./realistic.js";

export type { DayOptions, SampleLine };

function* eventsOf(plan: Plan, written: () => number): Generator<MarketEvent> {
  if (plan.realistic) return yield* realisticEvents(plan, written);
  for (const event of plainEvents(plan, written))
    if (plan.books || event.kind === "trade" || event.kind === "quote") yield event;
}

/** A healthy, made-up day of one feed, or a run of days. The same options always give the same lines. */
export function sampleDay(options: DayOptions): Generator<SampleLine> {
  const plan = planOf(options);
  return play(plan, (_, written) => eventsOf(plan, written));
}

/** The events behind that day. Edit them, and `recorded` gives the lines of a venue that sent those instead. */
export function sampleEvents(options: DayOptions): MarketEvent[] {
  const plan = planOf(options);
  const heard: MarketEvent[] = [];
  function* listening(_: unknown, written: () => number): Generator<MarketEvent> {
    for (const event of eventsOf(plan, written)) {
      heard.push(event);
      yield event;
    }
  }
  for (const _line of play(plan, listening));
  return heard;
}

export const recorded = (events: readonly MarketEvent[], options: DayOptions): SampleLine[] =>
  events.flatMap(recorder(planOf(options)));

/** Numbers the lines again, as if the recorder had been sent just these. */
export const renumbered = (lines: readonly SampleLine[]): SampleLine[] =>
  lines.map((line, index) => ({ ...line, seq: FIRST_SEQ + index }));
