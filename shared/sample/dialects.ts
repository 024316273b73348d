import { binance, binanceFutures } from "./venues/binance.js";
import { bybit } from "./venues/bybit.js";
import { coinbase } from "./venues/coinbase.js";
import { hyperliquid } from "./venues/hyperliquid.js";
import { kalshi } from "./venues/kalshi.js";
import { kraken } from "./venues/kraken.js";
import { krakenFutures } from "./venues/kraken-futures.js";
import { polymarket } from "./venues/polymarket.js";

export const SAMPLE_VENUES = {
  kalshi,
  kraken,
  "kraken-futures": krakenFutures,
  polymarket,
  binance,
  "binance-futures": binanceFutures,
  bybit,
  coinbase,
  hyperliquid,
};
export type SampleFeed = keyof typeof SAMPLE_VENUES;
export const SAMPLE_FEEDS = Object.keys(SAMPLE_VENUES) as SampleFeed[];
