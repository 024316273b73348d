import type { Window } from "../../base/time.js";
import type { VenueState } from "../../input/decode/in-order/index.js";
import type { Incident } from "../../model/result.js";
import type { CarriedBook, ClosingState } from "../state/closing-state.js";
import { unpackTrades } from "../state/closing-state.js";

/** What is wrong in a day's tables if they were made after one closing state, and the day before now has another. */

const WHY = "the day before has changed since this day's tables were made";

/** The books that `used` handed on as trusted, and that `now` has otherwise. */
function changedBooks(used: ClosingState, now: ClosingState): CarriedBook[] {
  const books = new Map(now.books.map((book) => [book.instrument, book]));
  return used.books.filter(({ instrument, bids, asks, untrusted }) => {
    const other = books.get(instrument);
    return !untrusted && (!other || other.untrusted || other.bids !== bids || other.asks !== asks);
  });
}

/** Where a ticker sends only changes, each quote takes the rest of its values from the one before. */
const carriedQuotes = ({ venue }: ClosingState) => (venue as VenueState | undefined)?.quotes ?? [];

/** By instrument: the values that `used` handed on to such quotes, and that `now` has otherwise. */
function changedQuotes(used: ClosingState, now: ClosingState): Map<string, [string, number][]> {
  const others = new Map(carriedQuotes(now).map(([instrument, , { values }]) => [instrument, values]));
  return new Map(
    carriedQuotes(used).flatMap(([instrument, , { values }]) => {
      const changed = Object.entries(values).filter(([name, value]) => others.get(instrument)?.[name] !== value);
      return changed.length > 0 ? [[instrument, changed]] : [];
    }),
  );
}

/** Forgets the quotes that still have such a value. */
function forgetStaleQuotes(closing: ClosingState, used: ClosingState, now: ClosingState): ClosingState {
  const changed = changedQuotes(used, now);
  const stale = carriedQuotes(closing).flatMap(([instrument, , { values }]) =>
    changed.get(instrument)?.some(([name, value]) => values[name] === value) ? instrument : [],
  );
  if (stale.length === 0) return closing;
  const quotes = carriedQuotes(closing).filter(([instrument]) => !stale.includes(instrument));
  const stale_quotes = [...new Set([...closing.stale_quotes, ...stale])].sort();
  return { ...closing, stale_quotes, venue: { ...closing.venue, quotes } };
}

/** The day's closing state, without its trust in any book or quote that still rests on a changed one. */
export function distrustStale(closing: ClosingState, used: ClosingState, now: ClosingState): ClosingState {
  const changed = new Set(changedBooks(used, now).map(({ instrument }) => instrument));
  const isStale = (book: CarriedBook): boolean => changed.has(book.instrument) && !book.restated && !book.untrusted;
  const why = "an earlier day has changed, and the raw files of a day since then are gone";
  const untrusted = { why, isLost: true, cause: "unknown_opening" } as const;
  const books = closing.books.map((book) => (isStale(book) ? { ...book, untrusted } : book));
  return forgetStaleQuotes({ ...closing, books }, used, now);
}

function staleBooks(used: ClosingState, now: ClosingState, day: Window): Incident[] {
  return changedBooks(used, now).map(({ instrument, times: [event, received] }) => {
    // The opening rows bear the clocks of the last update before them.
    const ts_start = Math.min(...[event, received, day.start].filter(Number.isFinite));
    const detail = `its opening book is out of date: ${WHY}`;
    return {
      check: "book_integrity",
      severity: "info",
      instrument,
      affects: "book",
      ts_start,
      ts_end: day.end - 1,
      detail,
    };
  });
}

const staleQuotes = (used: ClosingState, now: ClosingState, day: Window): Incident[] =>
  [...changedQuotes(used, now).keys()].map((instrument) => ({
    ...{ check: "usable_share", severity: "info", instrument, affects: "quotes" },
    ...{ ts_start: day.start, ts_end: day.end - 1, detail: `its opening quote is out of date: ${WHY}` },
  }));

/** The time of each trade that is handed on, by its key. */
const timesOf = (keys = ""): Map<string, number> =>
  new Map(Array.from(unpackTrades(keys), (trade) => [trade.join(), trade[2]]));

/** A trade that only one of the two knows may be in both days' tables, or in neither. */
function staleTrades(used: ClosingState, now: ClosingState): Incident[] {
  const sides = [used, now].map(({ trades }) => new Map(trades.map((entry) => [entry.instrument, entry])));
  return [...new Set(sides.flatMap((side) => [...side.keys()]))].flatMap((instrument) => {
    const entries = sides.map((side) => side.get(instrument));
    const since = Math.max(...entries.map((entry) => entry?.since ?? 0));
    const [one, other] = entries.map((entry) => timesOf(entry?.keys));
    const times = [...one, ...other].flatMap(([key, time]) =>
      time > since && one.has(key) !== other.has(key) ? time : [],
    );

    const detail = `a trade of this time may be in two days' tables, or in neither: ${WHY}`;
    const about = { check: "duplicates", severity: "info", instrument, affects: "trades", detail } as const;
    return [...new Set(times)].map((time) => ({ ...about, ts_start: time, ts_end: time }));
  });
}

export const staleOpening = (used: ClosingState, now: ClosingState, day: Window): Incident[] => [
  ...staleBooks(used, now, day),
  ...staleQuotes(used, now, day),
  ...staleTrades(used, now),
];
