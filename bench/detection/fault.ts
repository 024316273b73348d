import type { Venue } from "../../shared/model/venue.js";
import type { MarketEvent } from "../../shared/sample/events.js";
import { below, type Random } from "../../shared/sample/random.js";
import type { SampleLine } from "../../test/sample/day.js";
import type { HealthyDay } from "./chain.js";
import { linesOf, numberedAnew } from "./chain.js";

export interface Dose {
  /** The share of what the fault can strike that it does strike. It always strikes at least one. */
  rate: number;
  random: Random;
}

export interface FaultyDay {
  lines: readonly SampleLine[];
  /** Done to the data files once they are written. */
  damage?(paths: readonly string[]): void;
}

export interface Fault {
  name: string;
  /** What its rate is a share of. */
  of: string;
  /** False if it is tried on a recording of quotes and trades alone. */
  books?: boolean;
  inject(day: HealthyDay, dose: Dose): FaultyDay;
  /** Why nothing that this venue declares could show it, if that is so. It is tried all the same. */
  unseen?(venue: Venue): string | undefined;
}

/** Picks this many of the items. */
export type Pattern = <T>(items: readonly T[], count: number, random: Random) => T[];

export const scattered: Pattern = (items, count, random) => {
  let wanted = count;
  return items.filter((_, at) => random() * (items.length - at) < wanted && wanted-- > 0);
};

export const inARow: Pattern = (items, count, random) => {
  const start = below(random, items.length - count + 1);
  return items.slice(start, start + count);
};

export const toTheEnd: Pattern = (items, count) => items.slice(-count);

export const struck = <T>(items: readonly T[], pattern: Pattern, { rate, random }: Dose): T[] =>
  pattern(items, Math.max(1, Math.round(rate * items.length)), random);

/** What stands in an item's place: nothing, itself changed, or more. It is made anew for each day. */
type Edit<T, R = T> = (day: HealthyDay) => (item: T) => R | R[];

function edited<T, S extends T>(items: readonly T[], chosen: readonly S[], edit: (item: S) => T | T[]): T[] {
  const marked = new Set<T>(chosen);
  return items.flatMap((item) => (marked.has(item) ? edit(item as S) : item));
}

/** A fault in what the venue or the connector says. All numbering downstream of it is in order. */
export const inEvents =
  <E extends MarketEvent>(
    target: (event: MarketEvent) => event is E,
    pattern: Pattern,
    edit: Edit<E, MarketEvent>,
  ): Fault["inject"] =>
  (day, dose) => ({
    lines: linesOf(day, edited(day.events, struck(day.events.filter(target), pattern, dose), edit(day))),
  });

type LineTarget = (line: SampleLine) => boolean;

/** A fault after the recorder has numbered the lines. */
export const inLines =
  (target: LineTarget, pattern: Pattern, edit: Edit<SampleLine>): Fault["inject"] =>
  (day, dose) => ({ lines: edited(day.lines, struck(day.lines.filter(target), pattern, dose), edit(day)) });

/** A fault between the venue and the recorder, which leaves no trace in the recorder's numbers. */
export const upstream =
  (target: LineTarget, pattern: Pattern, edit: Edit<SampleLine>): Fault["inject"] =>
  (day, dose) => ({ lines: numberedAnew(day, inLines(target, pattern, edit)(day, dose).lines) });

export const inFiles =
  (damage: (path: string, random: Random) => void): Fault["inject"] =>
  ({ lines }, dose) => ({
    lines,
    damage(paths) {
      for (const path of struck(paths, scattered, dose)) damage(path, dose.random);
    },
  });
