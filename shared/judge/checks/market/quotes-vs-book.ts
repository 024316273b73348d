import { SECOND } from "../../../base/time.js";
import { clipped, count, counted, percent } from "../../../base/wording.js";
import type { Batch } from "../../../model/batch.js";
import { grade } from "../../../model/verdict.js";
import { amount, defineCheck, duration, type Meter, rate } from "../check.js";
import { AgainstQuotes } from "./against-quotes.js";
import { REBUILT } from "./envelopes.js";
import { type Spot, shown, spotOf } from "./evidence.js";

/** A quote that the book has not borne out so far, and how many like it have come since. */
interface Doubt {
  bid: number;
  ask: number;
  at: number;
  spot: Spot;
  quotes: number;
}

/**
 * Holds each stated quote against the tops of the rebuilt book around it. Whichever of the two stands still as the
 * market moves, one side of the quote is left outside the book's.
 */
class Agreement extends AgainstQuotes implements Meter {
  private readonly doubts: (Doubt | null)[] = [];

  add(batch: Batch): void {
    const { envelopes, doubts, tops } = this;
    const { window } = this.leeway;
    const { quotes, book, lines } = batch;
    // Until there is a book, which many recordings never have, there is nothing to do.
    if (doubts.length + tops.length === 0) {
      this.unjudged += quotes.length;
      return;
    }
    this.reserve(this.scan.names.size);
    const { length, line: quoteLine, instrument: quoteId, time: quoteTime } = quotes;
    const { line: bookLine, instrument: bookId, time: bookTime } = book;
    const { length: topCount, row: topRow, bid, ask } = tops;
    const { ts_recv } = lines;
    let { clock } = this;
    for (let quote = 0, top = 0; quote < length || top < topCount; ) {
      const isTop = top < topCount && (quote === length || bookLine[topRow[top]] <= quoteLine[quote]);
      const row = isTop ? topRow[top] : quote;
      const id = isTop ? bookId[row] : quoteId[row];
      let time = ts_recv[isTop ? bookLine[row] : quoteLine[row]];
      if (Number.isNaN(time)) time = isTop ? bookTime[row] : quoteTime[row];
      if (!Number.isNaN(time)) clock = time;
      const doubt = doubts[id];
      if (doubt !== null && Math.abs(clock - doubt.at) > window) this.settle(id, doubt);
      if (isTop) envelopes.quote(id, REBUILT, bid[top], ask[top++], clock, (doubts[id]?.at ?? clock) - window);
      else this.hold(batch, quote++, id, clock);
    }
    this.clock = clock;
  }

  /** What the book would have done after the recording's end is not known, so a doubt of its last seconds lapses. */
  finish(): void {
    for (const [id, doubt] of this.doubts.entries()) {
      if (doubt && Math.abs(this.clock - doubt.at) > this.leeway.window) this.settle(id, doubt);
    }
  }

  protected override reserve(instruments: number): void {
    super.reserve(instruments);
    while (this.doubts.length < instruments) this.doubts.push(null);
  }

  private hold(batch: Batch, row: number, id: number, at: number): void {
    const { envelopes } = this;
    const bid = batch.quotes.bid_price[row];
    const ask = batch.quotes.ask_price[row];
    if (!envelopes.isQuoted(id) || (Number.isNaN(bid) && Number.isNaN(ask))) {
      this.unjudged++;
      return;
    }
    this.judged++;
    this.judgedOf[id]++;
    if (!this.leeway.isExceeded(bid, ask, envelopes.bidNow(id), envelopes.askNow(id))) return;
    if (
      !this.leeway.isExceeded(
        bid,
        ask,
        envelopes.lowestBid(id, at - this.leeway.window),
        envelopes.highestAsk(id, at - this.leeway.window),
      )
    )
      return;
    const doubt = this.doubts[id];
    if (doubt) doubt.quotes++;
    else this.doubts[id] = { bid, ask, at, spot: spotOf(batch, batch.quotes, row), quotes: 1 };
  }

  private settle(id: number, { bid, ask, at, spot, quotes }: Doubt): void {
    const { envelopes } = this;
    const { window } = this.leeway;
    this.doubts[id] = null;
    const [lowest, highest] = [envelopes.lowestBid(id, at - window), envelopes.highestAsk(id, at - window)];
    // A book that has just been found wrong says nothing of the quote.
    if (!envelopes.isQuoted(id) || !this.leeway.isExceeded(bid, ask, lowest, highest)) return;
    this.bad += quotes;
    this.badOf[id] += quotes;
    const what = (): string => {
      const side = this.leeway.isExceeded(bid, Number.NaN, lowest, highest)
        ? `bid of ${shown(bid)} is below ${shown(lowest)}, the book's lowest best bid`
        : `ask of ${shown(ask)} is above ${shown(highest)}, the book's highest best ask`;
      return `a stated ${side} within ${window / SECOND} s of it`;
    };
    this.evidence.sample(spot, what);
    this.evidence.incident(spot, spot.time + (quotes > 1 ? window : 0), what);
  }
}

export const quotesVsBook = defineCheck({
  name: "quotes_vs_book",
  level: "market",
  about:
    "Stated quotes whose bid or ask lies outside every top that the rebuilt book had within a few seconds of them.",
  rule: "One instrument can warn on its own. Quotes are judged only while their book is known and trusted. It never fails, as it cannot tell which of the two is wrong.",
  remedy:
    "The ticker froze, the book's updates stopped, or one of them is under another instrument's name. Compare each with the trades.",
  limits: {
    warn: rate(0.01, "Warn at this share of judged quotes"),
    instrument_warn: rate(0.1, "Warn at this share of one instrument's judged quotes"),
    instrument_min_quotes: amount(10, "The fewest such quotes with which one instrument can warn"),
    window: duration(5, "Tops count if they were in force this close to the quote"),
    tolerance: amount(0.0001, "How far outside a quote may be, as a fraction of the book's price"),
    prediction_tolerance: amount(0.005, "How far outside a quote may be in a prediction market, in dollars"),
  },
  measure: (scan, limits) => new Agreement(scan, limits),
  judge({ names }, limits, meter) {
    meter.finish();
    const { share, bad, judged, unjudged, judgedOf, badOf, evidence } = meter;
    if (judged === 0) return meter.skip(unjudged > 0 ? "no stated quote has a rebuilt book" : "there are no quotes");
    const astray = [...badOf.keys()]
      .filter((id) => badOf[id] >= Math.max(1, limits.instrument_min_quotes, limits.instrument_warn * judgedOf[id]))
      .sort((a, b) => badOf[b] - badOf[a]);
    const [worst] = astray;
    const alone =
      worst === undefined
        ? ""
        : `; so do ${percent(limits.instrument_warn)} or more in ${counted(astray.length, "instrument")}, led by ${clipped(names.text(worst))} (${count(badOf[worst])} of ${count(judgedOf[worst])})`;
    const numbers = `${count(bad)} of ${count(judged)}; ${count(unjudged)} not judged; warn limit ${percent(limits.warn)}`;
    return evidence.verdict(
      grade(false, (bad > 0 && share >= limits.warn) || astray.length > 0),
      `${percent(share)} of stated quotes disagree with the rebuilt book (${numbers})${alone}`,
      { rate: share, bad, judged, unjudged, instruments: astray.length },
    );
  },
});
