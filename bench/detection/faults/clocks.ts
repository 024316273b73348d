import type { MarketEvent } from "../../../shared/sample/events.js";
import { linesOf } from "../chain.js";
import { type Fault, inARow, inEvents, inLines, type Pattern, scattered, struck, toTheEnd } from "../fault.js";
import { anyEvent, anyLine, trades } from "./targets.js";

const MINUTE = 60_000;

/** The event with another exchange time. */
function dated(event: MarketEvent, ms: number): MarketEvent {
  if (event.kind === "trade") return { ...event, ms, prints: event.prints.map((print) => ({ ...print, ms })) };
  return event.kind === "snapshot" ? { ...event, ms, changed: ms } : { ...event, ms };
}

/** Changes the times in the frames. The lines still arrive, and are filed, when they were. */
const misdated =
  (target: typeof anyEvent, pattern: Pattern, clock: () => (ms: number) => number): Fault["inject"] =>
  (day, dose) => {
    const read = clock();
    const { lines } = inEvents(target, pattern, () => (event) => dated(event, read(event.ms)))(day, dose);
    return { lines: day.lines.map((line, at) => ({ ...line, text: lines[at].text })) };
  };

function stuck(): (ms: number) => number {
  let first: number | undefined;
  return (ms) => {
    first ??= ms;
    return first;
  };
}

const backlog: Fault["inject"] = (day, dose) => {
  const { events } = day;
  const late = new Set<MarketEvent>(struck(events.filter(trades), toTheEnd, dose));
  const delayed = events.map((event) => {
    const latency = (event.latency ?? 0) + (late.has(event) ? 2 * MINUTE : 0);
    return { ...event, latency };
  });
  const arrival = ({ ms, latency = 0 }: MarketEvent): number => ms + latency;
  return {
    lines: linesOf(
      day,
      delayed.sort((a, b) => arrival(a) - arrival(b)),
    ),
  };
};

export const CLOCK_FAULTS: Fault[] = [
  {
    name: "The recorder's clock five minutes fast",
    of: "lines, in a row",
    inject: inLines(anyLine, inARow, () => (line) => ({ ...line, latency: (line.latency ?? 0) + 5 * MINUTE })),
  },
  {
    name: "Exchange times an hour ahead",
    of: "events, to the day's end",
    inject: misdated(anyEvent, toTheEnd, () => (ms) => ms + 60 * MINUTE),
  },
  {
    name: "Trade times in seconds, read as milliseconds",
    of: "trades",
    inject: misdated(trades, scattered, () => (ms) => Math.floor(ms / 1000)),
  },
  {
    name: "Trades dated a year ahead",
    of: "trades, to the day's end",
    inject: misdated(trades, toTheEnd, () => (ms) => ms + 365 * 24 * 60 * MINUTE),
  },
  { name: "The exchange's clock stuck", of: "events, in a row", inject: misdated(anyEvent, inARow, stuck) },
  { name: "Trades arrive two minutes late", of: "trades, to the day's end", inject: backlog },
];
