import { grown } from "../../../base/bytes.js";
import { count, percent } from "../../../base/wording.js";
import type { Batch, MarketRows } from "../../../model/batch.js";
import { limitsText, skip } from "../../../model/verdict.js";
import type { Tops } from "../../book/tops.js";
import { amount, anyWarns, defineCheck, gradeAny, type Meter, MIN_ROWS, type Scan } from "../check.js";
import { Evidence, leniently, type Spot, shown, spotOf } from "./evidence.js";
import { replayedBooks } from "./replayed-books.js";

type Limits = Record<"max_jump" | "max_run" | "max_shift", number>;

/** Prices that have left `base`, and may yet come back. */
interface Excursion {
  base: number;
  prices: { price: number; spot: Spot }[];
}

/** One kind of price, followed for each instrument. */
class Series {
  judged = 0;
  spikes = 0;
  readonly jump: number;
  /** Each instrument's last price. It is NaN before the first, and during an excursion. */
  last = new Float64Array(0);
  private readonly excursions = new Map<number, Excursion>();

  constructor(
    readonly noun: string,
    private readonly limits: Limits,
    private readonly evidence: Evidence,
  ) {
    this.jump = leniently(limits.max_jump);
  }

  add(batch: Batch, rows: MarketRows, row: number, id: number, price: number): void {
    const { last } = this;
    this.judged++;
    if (Math.abs(price - last[id]) <= this.jump * last[id]) last[id] = price;
    else this.stray(batch, rows, row, id, price);
  }

  private isAway(price: number, from: number): boolean {
    return Math.abs(price - from) > this.jump * from;
  }

  private stray(batch: Batch, rows: MarketRows, row: number, id: number, price: number): void {
    const excursion = this.excursions.get(id) ?? { base: this.last[id], prices: [] };
    const { base, prices } = excursion;
    const isAway = this.isAway(price, base);
    if (isAway && prices.length < this.limits.max_run) {
      prices.push({ price, spot: spotOf(batch, rows, row) });
      this.excursions.set(id, excursion);
      this.last[id] = Number.NaN;
      return;
    }
    // It has come back, or it has stayed away for long enough to be the new level.
    this.excursions.delete(id);
    this.last[id] = price;
    if (isAway) this.shifted(base, [...prices, { price, spot: spotOf(batch, rows, row) }]);
    else this.reverted(excursion, price);
  }

  /** No market moves several times over from one price to the next, and stays there. A unit that changes does. */
  private shifted(base: number, prices: Excursion["prices"]): void {
    const most = leniently(this.limits.max_shift);
    if (!prices.every(({ price }) => price > most * base || base > most * price)) return;
    const [{ price, spot }] = prices;
    this.spikes++;
    this.evidence.add(spot, () => {
      const factor = shown(this.limits.max_shift);
      return `${this.noun} at ${shown(price)} follows ${shown(base)}, and the price stays over a factor of ${factor} away`;
    });
  }

  private reverted({ base, prices }: Excursion, price: number): void {
    for (const { price: spike, spot } of prices) {
      if (!this.isAway(spike, price)) continue;
      this.spikes++;
      this.evidence.add(spot, () => {
        const limit = percent(this.limits.max_jump);
        return `${this.noun} at ${shown(spike)} is over ${limit} from ${shown(base)} before it and ${shown(price)} after it`;
      });
    }
  }
}

class Spikes implements Meter {
  rows = 0;
  readonly evidence: Evidence;
  readonly series: Record<"trades" | "quotes" | "books", Series>;
  private readonly tops: Tops;

  constructor(
    private readonly scan: Scan,
    limits: Limits,
  ) {
    this.evidence = new Evidence(scan);
    this.tops = scan.shared(replayedBooks).tops;
    const series = (noun: string): Series => new Series(noun, limits, this.evidence);
    this.series = { trades: series("a trade"), quotes: series("a mid"), books: series("a book's mid") };
  }

  add(batch: Batch): void {
    for (const series of Object.values(this.series)) series.last = grown(series.last, this.scan.names.size, Number.NaN);
    this.rows += batch.trades.length + batch.quotes.length + this.tops.length;
    this.addTrades(batch, this.series.trades);
    this.addQuotes(batch, this.series.quotes);
    this.addTops(batch, this.series.books);
  }

  private addTrades(batch: Batch, series: Series): void {
    const rows = batch.trades;
    const { length, instrument, price, is_snapshot } = rows;
    for (let row = 0; row < length; row++) {
      if (is_snapshot[row] !== 1 && price[row] > 0) series.add(batch, rows, row, instrument[row], price[row]);
    }
  }

  private addQuotes(batch: Batch, series: Series): void {
    const rows = batch.quotes;
    const { length, instrument, bid_price, ask_price } = rows;
    for (let row = 0; row < length; row++) {
      if (!(bid_price[row] > 0 && ask_price[row] > 0)) continue;
      series.add(batch, rows, row, instrument[row], 0.5 * (bid_price[row] + ask_price[row]));
    }
  }

  private addTops(batch: Batch, series: Series): void {
    const rows = batch.book;
    const { instrument } = rows;
    const { length, row, bid, ask } = this.tops;
    for (let top = 0; top < length; top++) {
      const mid = 0.5 * (bid[top] + ask[top]);
      // Between a cancel and its replacement, a thin book's next level can be anywhere.
      if (mid > 0 && ask[top] - bid[top] <= series.jump * mid)
        series.add(batch, rows, row[top], instrument[row[top]], mid);
    }
  }
}

export const priceSpikes = defineCheck({
  name: "price_spikes",
  level: "market",
  about:
    "A trade or a mid that is far from its neighbours on both sides: the price jumps, and then reverts. Also a change of scale.",
  rule: "Judged on the worst of trades, stated mids and rebuilt mids. A price that stays is a move, unless it has changed several times over: that counts once. Not for prediction markets, where such jumps are real.",
  remedy:
    "A misplaced decimal point, a new unit, another instrument's price, or a real print in a thin market. The incidents table has each one.",
  limits: {
    ...anyWarns("prices"),
    max_jump: amount(0.2, "How far a price may be from its neighbours, as a fraction of them"),
    max_run: amount(5, "The most prices in a row that can be one spike"),
    max_shift: amount(5, "The factor by which a price may jump and stay"),
    min_rows: MIN_ROWS,
  },
  measure: (scan, limits) => (scan.venue.traits.predictionMarket ? undefined : new Spikes(scan, limits)),
  judge(_scan, limits, meter) {
    if (!meter) return skip("in a prediction market a price can really jump and revert");
    const all = Object.entries(meter.series);
    const judged = all.reduce((sum, [, series]) => sum + series.judged, 0);
    if (judged === 0) return skip("there is no live trade, and no quote with both sides");
    const bad = all.reduce((sum, [, series]) => sum + series.spikes, 0);
    const least = Math.max(1, Math.min(limits.min_rows, judged));
    const [[kind, share]] = all
      .map(([name, series]) => [name, series.spikes / Math.max(series.judged, least)] as const)
      .sort((a, b) => b[1] - a[1]);
    const unjudged = meter.rows - judged;
    const what = bad > 0 ? `the prices of ${kind}` : "prices";
    const numbers = `${count(bad)} of ${count(judged)} prices in all; ${count(unjudged)} not judged`;
    return meter.evidence.verdict(
      gradeAny(share, limits),
      `${percent(share)} of ${what} jump over ${percent(limits.max_jump)} and revert, or change scale (${numbers}; ${limitsText(limits.warn, limits.fail)})`,
      {
        rate: share,
        bad,
        judged,
        unjudged,
        by_kind: Object.fromEntries(all.map(([name, { spikes }]) => [name, spikes])),
      },
    );
  },
});
