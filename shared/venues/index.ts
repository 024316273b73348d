import { UsageError } from "../base/errors.js";
import type { Venue } from "../model/venue.js";
import { binance } from "./binance/index.js";
import { binanceFutures } from "./binance-futures/index.js";
import { bybit } from "./bybit/index.js";
import { coinbase } from "./coinbase/index.js";
import { hyperliquid } from "./hyperliquid/index.js";
import { kalshi } from "./kalshi/index.js";
import { kraken } from "./kraken/index.js";
import { krakenFutures } from "./kraken-futures/index.js";
import { polymarket } from "./polymarket/index.js";

export const VENUES: readonly Venue[] = [
  kalshi,
  kraken,
  krakenFutures,
  polymarket,
  binance,
  binanceFutures,
  bybit,
  coinbase,
  hyperliquid,
];

export const findVenue = (venues: readonly Venue[], feed: string): Venue | undefined =>
  venues.find((venue) => venue.feed === feed || venue.aliases?.includes(feed));

/** The name that a feed has in dataset ids. */
export const feedName = (venues: readonly Venue[], feed: string): string => findVenue(venues, feed)?.feed ?? feed;

export function requireVenue(venues: readonly Venue[], feed: string): Venue {
  const venue = findVenue(venues, feed);
  if (venue) return venue;
  throw new UsageError(`unknown feed "${feed}": the feeds are ${venues.map((known) => known.feed).join(", ")}`);
}
