/**
 * Tells a book with grouped prices from the fine one, where both come on one channel and no frame says which it is.
 *
 * A book's grid is the greatest common divisor of its prices, each written as a whole number of nine digits. So
 * 2000.3 and 2000.4 have a grid of 10,000, and 1990 and 2010 have 1,000,000. A thin book can lie on a wide grid by
 * chance, so a grid means nothing until the instrument is known to have two groupings: from the answers to its
 * subscriptions, or from two books with the same exchange time.
 */

const DIGITS = 9;
/** One book can change twice in a millisecond, but hardly at this many times in a row. */
const ALWAYS_PAIRED = 10;

export interface SeenBook {
  time: number;
  grid: number;
  digest: number;
}

export interface Groupings {
  /** The finest grid that was subscribed to, or 0. */
  asked: number;
  /** A book with this grid or a wider one is a rival's. It is 0 while no rival is known. */
  rival: number;
  /** For each depth, the finest book of the latest time. `paired` counts the times in a row before it with two books. */
  latest: Record<number, SeenBook & { isGrouped: boolean; hasTwin?: boolean; paired?: number }>;
}

export const noGroupings = (): Groupings => ({ asked: 0, rival: 0, latest: {} });

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** It is 0 for a book with no levels. */
export function gridOf(prices: Float64Array): number {
  let grid = 0;
  for (const price of prices)
    if (price > 0) grid = gcd(Math.round(price * 10 ** (DIGITS - 1 - Math.floor(Math.log10(price)))), grid);
  // A common factor such as 3 is chance: no venue groups by it.
  return grid && gcd(10 ** (DIGITS - 1), grid);
}

function noteRivals(groupings: Groupings, one: number, other: number): void {
  if (one === other || one === 0 || other === 0) return;
  const wider = Math.max(one, other);
  groupings.rival = Math.min(groupings.rival || wider, wider);
}

/** Takes in a subscription to prices of this many significant figures, of which the last is a multiple of `step`. */
export function noteSubscription(groupings: Groupings, figures: number, step: number): void {
  const grid = (step || 1) * 10 ** (DIGITS - figures);
  noteRivals(groupings, groupings.asked, grid);
  groupings.asked = Math.min(groupings.asked || grid, grid);
}

/** A book is `ambiguous` if another book of the same time was taken for the fine one, and the two differ. */
export function groupingOf(groupings: Groupings, depth: number, book: SeenBook): "fine" | "grouped" | "ambiguous" {
  const latest = groupings.latest[depth];
  const isSameTime = latest?.time === book.time;
  const before = latest?.paired ?? ALWAYS_PAIRED;
  const paired = isSameTime || !latest ? before : latest.hasTwin ? Math.min(before + 1, ALWAYS_PAIRED) : 0;
  // Two subscriptions pair their books at every time. Where the grids differ, that shows with the second pair.
  const areTwo = groupings.rival > 0 || paired >= (latest?.grid === book.grid ? ALWAYS_PAIRED : 1);
  const twin = isSameTime && areTwo ? latest : undefined;
  if (isSameTime) latest.hasTwin = true;
  if (twin) noteRivals(groupings, twin.grid, book.grid);
  // Where the fine book happens to lie on the rival's grid, both subscriptions send the same.
  const isSame = twin?.digest === book.digest;
  const isGrouped = groupings.rival > 0 && book.grid >= groupings.rival && !isSame;
  if (!(twin && isGrouped)) groupings.latest[depth] = { ...book, isGrouped, hasTwin: isSameTime, paired };
  if (isGrouped) return "grouped";
  if (twin) return isSame || twin.isGrouped ? "fine" : "ambiguous";
  return isSameTime && book.grid > latest.grid ? "ambiguous" : "fine";
}
