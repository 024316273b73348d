import { hyperliquid } from "../../shared/sample/venues/hyperliquid.js";
import { kalshi } from "../../shared/sample/venues/kalshi.js";
import { kraken } from "../../shared/sample/venues/kraken.js";
import { krakenFutures } from "../../shared/sample/venues/kraken-futures.js";
import { polymarket } from "../../shared/sample/venues/polymarket.js";
import { binance, binanceFutures } from "./venues/binance.js";
import { bybit } from "./venues/bybit.js";
import { coinbase } from "./venues/coinbase.js";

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
