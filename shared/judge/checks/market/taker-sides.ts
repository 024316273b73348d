import { grown } from "../../../base/bytes.js";
import { SECOND, toIso } from "../../../base/time.js";
import { count, counted, percent } from "../../../base/wording.js";
import type { Batch } from "../../../model/batch.js";
import type { Sample } from "../../../model/result.js";
import { BUY, SELL } from "../../../model/tables.js";
import { grade, skip } from "../../../model/verdict.js";
import type { Tops } from "../../book/tops.js";
import { amount, defineCheck, type Meter, type Scan } from "../check.js";
import { forAllInstruments } from "../incidents.js";
import { replayedBooks } from "./replayed-books.js";

/**
 * A trade on the right side takes this much off the score, and one on the wrong side adds 1. So the score climbs only
 * while over two thirds are wrong, which a quote that lags does not bring about.
 */
const CREDIT = 2;
const WRONG = "buy at the bid or sell at the ask";

/** From the first wrong trade of a climb to its highest score. */
interface Stretch {
  place: Omit<Sample, "detail">;
  start: number;
  end: number;
  judged: number;
  wrong: number;
}

/** The score is a cumulative sum over all instruments, which finds a part of a day as well as a whole one. */
class Sides implements Meter {
  judged = 0;
  wrong = 0;
  highest = 0;
  private readonly stretches: Stretch[] = [];
  /** At `4 * instrument`: the rebuilt bid and ask, then the stated ones. */
  private best = new Float64Array(0);
  private judgedAt = new Float64Array(0);
  private readonly tops: Tops;
  private score = 0;
  private peak = 0;
  /** The counts as the open climb began, and what it has come to. */
  private readonly climb = { line: 0, start: 0, end: 0, judgedBefore: 0, wrongBefore: 0, judged: 0, wrong: 0 };
  private place: Stretch["place"] | undefined;

  constructor(
    private readonly scan: Scan,
    private readonly limit: number,
  ) {
    this.tops = scan.shared(replayedBooks).tops;
  }

  add(batch: Batch): void {
    this.best = grown(this.best, 4 * this.scan.names.size, Number.NaN);
    this.judgedAt = grown(this.judgedAt, this.scan.names.size);
    const { best, judgedAt } = this;
    const { length, instrument, price, side, time, line, is_snapshot, is_paged } = batch.trades;
    const { length: quotes, line: quoteLine, instrument: quoteId, bid_price, ask_price } = batch.quotes;
    const { length: tops, row: topRow, bid, ask } = this.tops;
    const { line: bookLine, instrument: bookId } = batch.book;
    for (let row = 0, quote = 0, top = 0; row <= length; row++) {
      const upTo = row < length ? line[row] : batch.lines.length;
      for (; top < tops && bookLine[topRow[top]] < upTo; top++) {
        best[4 * bookId[topRow[top]]] = bid[top];
        best[4 * bookId[topRow[top]] + 1] = ask[top];
      }
      for (; quote < quotes && quoteLine[quote] < upTo; quote++) {
        best[4 * quoteId[quote] + 2] = bid_price[quote];
        best[4 * quoteId[quote] + 3] = ask_price[quote];
      }
      if (row === length || is_snapshot[row] === 1 || is_paged[row] === 1) continue;
      let at = 4 * instrument[row];
      if (Number.isNaN(best[at]) && Number.isNaN(best[at + 1])) at += 2;
      // Any other price says only that the quote is old.
      const atAsk = price[row] === best[at + 1];
      if (atAsk === (price[row] === best[at])) continue;
      // One order can make hundreds of prints, and they are one piece of evidence.
      if (Math.abs(time[row] - judgedAt[instrument[row]]) < SECOND) continue;
      judgedAt[instrument[row]] = time[row];
      if (side[row] === (atAsk ? BUY : SELL)) this.rightSide(batch);
      else if (side[row] === (atAsk ? SELL : BUY)) this.wrongSide(line[row], time[row]);
    }
    if (this.score > 0) this.place ??= batch.place(this.climb.line);
  }

  finish(): Stretch[] {
    this.close();
    return this.stretches;
  }

  private wrongSide(line: number, time: number): void {
    const { climb } = this;
    if (this.score === 0) {
      climb.line = line;
      climb.start = time;
      climb.judgedBefore = this.judged;
      climb.wrongBefore = this.wrong;
    }
    this.judged++;
    this.wrong++;
    if (++this.score <= this.peak) return;
    this.peak = this.score;
    climb.end = time;
    climb.judged = this.judged - climb.judgedBefore;
    climb.wrong = this.wrong - climb.wrongBefore;
  }

  private rightSide(batch: Batch): void {
    this.judged++;
    if (this.score === 0) return;
    this.score -= CREDIT;
    // A climb is over once it has lost as much as would warn, so that a long one does not hide the next.
    if (this.score > 0 && this.peak - this.score < this.limit) return;
    if (this.peak >= this.limit) this.place ??= batch.place(this.climb.line);
    this.close();
  }

  private close(): void {
    const { place, peak, climb } = this;
    if (place && peak >= this.limit) this.stretches.push({ ...climb, place });
    this.highest = Math.max(this.highest, peak);
    this.score = 0;
    this.peak = 0;
    this.place = undefined;
  }
}

const describe = ({ start, end, judged, wrong }: Stretch): string => {
  const when = Number.isNaN(start + end) ? "" : ` from ${toIso(start)} to ${toIso(end)}`;
  return `sides look reversed${when}: ${count(wrong)} of ${counted(judged, "trade")} ${WRONG}`;
};

export const takerSides = defineCheck({
  name: "taker_sides",
  level: "market",
  about:
    "Trades marked with the wrong side. A taker buys at the ask and sells at the bid, so trades at exactly one of those are held against it.",
  rule: "Each trade on the wrong side adds 1 to a score and each other takes off 2, down to 0. An instrument counts at most once a second. The quote is the rebuilt book's, or else the last stated one. It never fails.",
  remedy: "The venue or the recorder gives the maker's side in place of the taker's. Signed volume is then backwards.",
  limits: { score: amount(40, "Warn when the score reaches this") },
  measure: (scan, { score }) => new Sides(scan, score),
  judge({ ledger }, limits, meter) {
    const stretches = meter.finish();
    const { judged, wrong, highest } = meter;
    if (judged === 0) return skip("no live trade with a side is at its quote's bid or ask");
    const usual = `${percent(wrong / judged)} of ${counted(judged, "judged trade")} ${WRONG}`;
    const timed = stretches.filter(({ start, end }) => !Number.isNaN(start + end));
    return {
      status: grade(false, stretches.length > 0),
      detail: `${stretches.length > 0 ? describe(stretches[0]) : usual} (score ${count(highest)}; warn limit ${count(limits.score)})`,
      metrics: { rate: wrong / judged, bad: wrong, judged, unjudged: ledger.rows.trades - judged, score: highest },
      samples: stretches.map((stretch) => ({ ...stretch.place, detail: describe(stretch) })),
      incidents: timed.map((one) => forAllInstruments(one, describe(one))),
    };
  },
});
