import type { SampleVenue, Style } from "./dialect.js";

export interface PlanOptions {
  date: string;
  /** How many days run on from `date`, on the same connections and with the same books. */
  days?: number;
  /** For each day. */
  lines?: number;
  seed?: number;
  instruments?: number;
  /** The share of events that change a book. On a plain day the rest are quotes and trades, two to one. */
  bookShare?: number;
  /** Levels on each side of a book, as far as the prices have room. Kraken offers 10, 25, 100, 500 and 1,000. */
  depth?: number;
  /**
   * A plain day is evenly paced data from like markets, which suits a test that counts lines. A realistic day has
   * bursts, quiet hours, thin markets, jumps, reconnects, control frames and uneven delays.
   */
  realistic?: boolean;
  /** The venue's earlier wire format: Kalshi's cents, Polymarket's `changes`, Kraken's tickers with no time. */
  older?: boolean;
  /** Its coming one: Kalshi's NO levels at YES prices, and Polymarket's numbered books. */
  newer?: boolean;
}

export interface Plan extends Required<PlanOptions>, Style {
  venue: SampleVenue;
  /** In epoch milliseconds. */
  midnight: number;
  /** The length of all its days in milliseconds. Its `lines` are those of them all. */
  span: number;
}

export const DAY_MS = 86_400_000;

export function planOf(venue: SampleVenue, options: PlanOptions): Plan {
  const { date, days = 1, lines = 6000, seed = 1, realistic = false, older = false, newer = false } = options;
  const { instruments = realistic ? 50 : 8, bookShare = realistic ? 0.8 : 0.25, depth = realistic ? 10 : 5 } = options;
  const given = { venue, date, days, seed, instruments, bookShare, depth, realistic, older, newer };
  return { ...given, lines: lines * days, span: days * DAY_MS, midnight: Date.parse(date) };
}
