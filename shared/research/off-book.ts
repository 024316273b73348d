import { findVenue, VENUES } from "../venues/index.js";

/** The values of `trade_type` that mark a feed's trades that did not meet its book. */
export const offBookTypes = (feed: string): readonly string[] => findVenue(VENUES, feed)?.traits?.offBookTrades ?? [];
