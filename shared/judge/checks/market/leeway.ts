import { SECOND } from "../../../base/time.js";
import type { Scan } from "../check.js";
import { leniently } from "./evidence.js";

export type LeewayLimits = Record<"window" | "tolerance" | "prediction_tolerance", number>;

/** How far a price may be from a bid and an ask, in time and in price, and still fit them. */
export class Leeway {
  /** In microseconds. */
  readonly window: number;
  /** A price may be `fixed + relative * bound` beyond a bound, and one of the two is 0. */
  private readonly fixed: number;
  private readonly relative: number;

  constructor({ venue }: Scan, limits: LeewayLimits) {
    const { predictionMarket } = venue.traits;
    this.window = limits.window * SECOND;
    this.fixed = predictionMarket ? leniently(limits.prediction_tolerance) : 0;
    this.relative = predictionMarket ? 0 : leniently(limits.tolerance);
  }

  /** Whether `low` is too far below the bid, or `high` too far above the ask, with `times` the usual tolerance. */
  isExceeded(low: number, high: number, bid: number, ask: number, times = 1): boolean {
    const fixed = times * this.fixed;
    const relative = times * this.relative;
    return bid - low > fixed + relative * Math.abs(bid) || high - ask > fixed + relative * Math.abs(ask);
  }
}
