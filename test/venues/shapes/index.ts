import { BINANCE } from "./binance.js";
import { BINANCE_FUTURES } from "./binance-futures.js";
import { BYBIT } from "./bybit.js";
import { COINBASE } from "./coinbase.js";
import { HYPERLIQUID } from "./hyperliquid.js";
import { KALSHI } from "./kalshi.js";
import { KRAKEN } from "./kraken.js";
import { KRAKEN_FUTURES } from "./kraken-futures.js";
import { POLYMARKET } from "./polymarket.js";

export const SHAPES = {
  kalshi: KALSHI,
  kraken: KRAKEN,
  "kraken-futures": KRAKEN_FUTURES,
  polymarket: POLYMARKET,
  binance: BINANCE,
  "binance-futures": BINANCE_FUTURES,
  bybit: BYBIT,
  coinbase: COINBASE,
  hyperliquid: HYPERLIQUID,
};
