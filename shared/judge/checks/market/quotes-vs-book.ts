import { grown } from "../../../base/bytes.js";
import { SECOND } from "../../../base/time.js";
import { clipped, count, counted, percent, shown } from "../../../base/wording.js";
import type { Batch } from "../../../model/batch.js";
import { grade } from "../../../model/verdict.js";
import { Standstills } from "../../facts/standstills.js";
import { widespread } from "../../facts/widespread.js";
import { forAllInstruments } from "../../incidents/ranges.js";
import { KnownLosses } from "../../loss/explain.js";
import { BOOK } from "../../loss/loss.js";
import type { Statement } from "../../loss/statements.js";
import { FLICKER, FLICKER_TIME } from "../../thresholds.js";
import { alarm, amount, defineCheck, duration, type Meter, rate } from "../check.js";
import { AgainstQuotes } from "./against-quotes.js";
import { Envelopes } from "./envelopes.js";
import { Evidence, type Spot, spotOf } from "./evidence.js";
import { REBUILT, STATED } from "./timeline.js";

/** The lowest and highest of one or more quotes. */
type Range = Record<"lowBid" | "highBid" | "lowAsk" | "highAsk", number>;

/** A quote that the book has not borne out so far, and how many like it have come since. */
interface Doubt extends Range {
  /** When it came. One with no time of its own came between the lines that have these. */
  at: number;
  atLatest: number;
  spot: Spot;
  quotes: number;
  /** The time of the last quote before it that agreed, and of the last one like it. */
  from: number;
  until: number;
  isRepeat: boolean;
}

/** Either the quotes or the book can be wrong, and at any time between two quotes that agree with the book. */
interface Dispute {
  instrument: number;
  start: number;
  /** The times of its first and last wrong quotes. */
  first: number;
  last: number;
  /** Just before the next quote that agrees. */
  end: number;
  quotes: number;
  what: string;
}

const DOUBTED = ["quotes", "book"] as const;
/** Bounds the memory of a ruined day. */
const MOST_STRETCHES = 200_000;

/** Stands for the ask of a book that has none. */
const NO_ASK = 1e300;

/**
 * Holds each stated quote against the tops of the rebuilt book around it. Whichever of the two stands still as the
 * market moves, one side of the quote is left outside the book's. A book that has lost its best levels is wider instead.
 */
class Agreement extends AgainstQuotes implements Meter {
  private readonly doubts: (Doubt | null)[] = [];
  /** The same tops negated, which gives their highest bid and lowest ask. */
  private readonly inner = new Envelopes();
  /** The time of each instrument's last quote that agreed. A repeat does not count: the market may have come back to it. */
  private agreedAt = new Float64Array(0);
  private readonly disputes: (Dispute | null)[] = [];
  override certain = new Evidence(this.scan);
  /** The disputes that are over. After `finish`, those that no loss explains. */
  stretches: Dispute[] = [];
  private readonly gathersFor = this.scan.venue.traits.book?.gathersFor ?? 0;
  /** How long the book has to bear a quote out. A slow book gets two of its periods. */
  private readonly patience = Math.max(this.leeway.window, 2 * this.gathersFor);
  private readonly standstills = new Standstills();

  add(batch: Batch): void {
    const { doubts } = this;
    const { window } = this.leeway;
    const { length, kind, row, instrument, time, bid, ask } = this.timeline;
    const { judged } = this;
    // Until there is a book, which many recordings never have, there is nothing to do.
    if (doubts.length + this.scan.books.tops.length > 0) this.reserve(this.scan.names.size);
    for (let at = 0; doubts.length > 0 && at < length; at++) {
      const id = instrument[at];
      const now = time[at];
      const doubt = doubts[id];
      if (doubt !== null && this.hasWaited(doubt, now)) this.settle(id, doubt);
      if (kind[at] === REBUILT) this.noteTop(id, bid[at], ask[at], now, (doubts[id]?.at ?? now) - window);
      else if (kind[at] === STATED) this.hold(batch, row[at], id, now);
    }
    this.unjudged += batch.quotes.length - (this.judged - judged);
  }

  /** A doubt from the recording's last seconds is dropped, since the book might still have caught up. */
  finish(): void {
    for (const [id, doubt] of this.doubts.entries()) {
      if (doubt && this.hasWaited(doubt, this.timeline.clock)) this.settle(id, doubt);
    }
    for (const dispute of this.disputes)
      if (dispute) this.close(dispute, this.scan.recording.window?.end ?? this.scan.facts.activity.last + 1);
    const known = new KnownLosses(this.scan.losses.list.filter(({ start, end }) => start <= end));
    this.stretches = this.stretches.filter((dispute) => !this.isOfLostBook(dispute, known));
    for (const dispute of this.stretches) this.count(dispute);
  }

  private hasWaited({ at, atLatest }: Doubt, now: number): boolean {
    return Math.max(now - atLatest, at - now) > this.patience;
  }

  /** A loss shows only with a later message, so quotes can be held against a book that has already missed updates. */
  private isOfLostBook({ instrument, start, first, last }: Dispute, known: KnownLosses): boolean {
    const loss = known.firstIn({ start, end: first }, BOOK, instrument);
    const isStatedAgain = ({ time }: Statement): boolean => time > start && time < last;
    return loss !== undefined && !this.scan.books.statements.of(instrument).some(isStatedAgain);
  }

  protected override reserve(instruments: number): void {
    super.reserve(instruments);
    while (this.doubts.length < instruments) this.doubts.push(null);
    this.inner.reserve(instruments);
    this.standstills.reserve(instruments);
    while (this.disputes.length < instruments) this.disputes.push(null);
    this.agreedAt = grown(this.agreedAt, instruments, Number.NaN);
  }

  private noteTop(id: number, bid: number, ask: number, time: number, keepFrom: number): void {
    this.envelopes.quote(id, REBUILT, bid, ask, time, keepFrom);
    if (Number.isNaN(bid) && Number.isNaN(ask)) this.inner.quote(id, REBUILT, bid, ask, time, keepFrom);
    else this.inner.quote(id, REBUILT, -(bid || 0), -(ask || NO_ASK), time, keepFrom);
  }

  private isOutside(id: number, bid: number, ask: number, since: number, times = 1): boolean {
    const { envelopes } = this;
    if (this.scan.facts.kinds.of(id).mergedBook) return false;
    return this.leeway.isExceeded(id, bid, ask, envelopes.lowestBid(id, since), envelopes.highestAsk(id, since), times);
  }

  private isInside(id: number, bid: number, ask: number, since: number, times = 1): boolean {
    const { inner } = this;
    return this.leeway.isExceeded(id, -bid, -ask, inner.lowestBid(id, since), inner.highestAsk(id, since), times);
  }

  /** Whether a whole range of quotes lies to one side of the book's. */
  private disagrees(id: number, { lowBid, highBid, lowAsk, highAsk }: Range, since: number, times = 1): boolean {
    return this.isOutside(id, highBid, lowAsk, since, times) || this.isInside(id, lowBid, highAsk, since, times);
  }

  private describe(id: number, { lowBid, highBid, lowAsk, highAsk }: Range, since: number): string {
    const { envelopes, inner } = this;
    const none = Number.NaN;
    if (this.isOutside(id, highBid, none, since))
      return `bid of ${shown(highBid)} is below ${shown(envelopes.lowestBid(id, since))}, the book's lowest best bid`;
    if (this.isOutside(id, none, lowAsk, since))
      return `ask of ${shown(lowAsk)} is above ${shown(envelopes.highestAsk(id, since))}, the book's highest best ask`;
    if (this.isInside(id, lowBid, none, since))
      return `bid of ${shown(lowBid)} is above ${shown(-inner.lowestBid(id, since) || none)}, the book's highest best bid`;
    const lowest = -inner.highestAsk(id, since);
    return `ask of ${shown(highAsk)} is below ${shown(lowest < NO_ASK ? lowest : none)}, the book's lowest best ask`;
  }

  private hold(batch: Batch, row: number, id: number, at: number): void {
    const { envelopes } = this;
    const bid = batch.quotes.bid_price[row];
    const ask = batch.quotes.ask_price[row];
    if (!envelopes.isQuoted(id) || (Number.isNaN(bid) && Number.isNaN(ask))) return;
    this.judged++;
    this.judgedOf[id]++;
    const ownTime = batch.quotes.time[row];
    const time = ownTime || at || Number.NaN;
    const isRepeat = this.standstills.repeats(batch.quotes, row);
    if (!isRepeat) this.dropFlicker(id, at);
    const doubt = this.doubts[id];
    const since = at - this.leeway.window;
    if (!this.isOutside(id, bid, ask, since) && !this.isInside(id, bid, ask, since)) {
      // A quote that came and went between two of the book's updates never shows in it.
      if (doubt && at - doubt.at < this.gathersFor) this.doubts[id] = null;
      if (isRepeat) return;
      this.agreedAt[id] = time;
      const dispute = this.disputes[id];
      if (dispute !== null) this.close(dispute, time);
      return;
    }
    if (doubt) {
      doubt.quotes++;
      doubt.until = time;
      if (at - doubt.at >= this.gathersFor) return;
      // The book's next update shows only one of the quotes since its last, and it may be any of them.
      [doubt.lowBid, doubt.highBid] = [Math.min(doubt.lowBid, bid), Math.max(doubt.highBid, bid)];
      [doubt.lowAsk, doubt.highAsk] = [Math.min(doubt.lowAsk, ask), Math.max(doubt.highAsk, ask)];
      return;
    }
    const from = this.agreedAt[id];
    const spot = { ...spotOf(batch, batch.quotes, row), time };
    const [lowBid, highBid, lowAsk, highAsk] = [bid, bid, ask, ask];
    const atLatest = ownTime > 0 ? at : this.scan.facts.clock.timeFrom(batch.quotes.line[row]);
    this.doubts[id] = { lowBid, highBid, lowAsk, highAsk, at, atLatest, spot, quotes: 1, from, until: time, isRepeat };
  }

  /** Takes the time of the instrument's next quote. */
  private dropFlicker(id: number, now: number): void {
    const doubt = this.doubts[id];
    if (doubt === null || doubt.quotes > 1 || now - doubt.at > FLICKER_TIME || doubt.isRepeat) return;
    if (!this.disagrees(id, doubt, doubt.at - this.leeway.window, FLICKER)) this.doubts[id] = null;
  }

  private settle(id: number, doubt: Doubt): void {
    const { at, spot, quotes, from, until } = doubt;
    const { window } = this.leeway;
    this.doubts[id] = null;
    // A book that has just been found wrong says nothing of the quote.
    if (!this.envelopes.isQuoted(id) || !this.disagrees(id, doubt, at - window)) return;
    const what = (): string => `a stated ${this.describe(id, doubt, at - window)} within ${window / SECOND} s of it`;
    this.evidence.sample(spot, what);
    const start = Math.min(
      spot.time,
      from + 1 || (this.scan.recording.window?.start ?? this.scan.facts.activity.first),
    );
    const dispute = this.disputes[id] ?? {
      instrument: id,
      start,
      first: spot.time,
      last: until,
      end: until,
      quotes: 0,
      what: what(),
    };
    dispute.quotes += quotes;
    dispute.last = until;
    this.disputes[id] = dispute;
    if (this.agreedAt[id] > until) this.close(dispute, this.agreedAt[id]);
  }

  private close(dispute: Dispute, agreed: number): void {
    this.disputes[dispute.instrument] = null;
    dispute.end = Math.max(dispute.last, agreed - 1);
    if (this.stretches.length < MOST_STRETCHES) this.stretches.push(dispute);
    else this.count(dispute);
  }

  private count({ instrument, start, first, last, end, quotes, what }: Dispute): void {
    this.bad += quotes;
    this.badOf[instrument] += quotes;
    // A disagreement that lasts over twice the time window cannot be a mere lag, so it is always an incident.
    const lasts = last - first > 2 * this.leeway.window;
    for (const evidence of lasts ? [this.evidence, this.certain] : [this.evidence])
      for (const table of DOUBTED) evidence.incident({ instrument, time: start, table }, end, () => what);
  }
}

export const quotesVsBook = defineCheck({
  name: "quotes_vs_book",
  title: "Quotes match the order book",
  level: "market",
  about:
    "Stated quotes whose bid or ask is worse, or better, than every top that the rebuilt book had within a few seconds of them.",
  rule: "One instrument can warn on its own. It never fails, since it cannot tell which of the two is wrong, and its incidents are about both.",
  remedy:
    "The ticker froze, the book's updates stopped or are misread, or one of them is under another instrument's name. Compare each with the trades.",
  limits: {
    warn: rate(0.01, "Warn at this share of judged quotes"),
    instrument_warn: alarm(rate(0.1, "Warn at this share of one instrument's judged quotes")),
    instrument_min_quotes: alarm(amount(10, "The fewest such quotes with which one instrument can warn")),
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
    const warns = (bad > 0 && share >= limits.warn) || astray.length > 0;
    const verdict = evidence.verdict(
      grade(false, warns),
      `${percent(share)} of stated quotes disagree with the rebuilt book (${numbers})${alone}`,
      { rate: share, bad, judged, unjudged, instruments: astray.length },
      meter.certain,
    );
    const ofAll = (
      warns
        ? widespread(
            meter.stretches.filter(({ start, end }) => start <= end),
            judgedOf.filter(Boolean).length,
          )
        : []
    ).flatMap((stretch) =>
      DOUBTED.map((table) => forAllInstruments(stretch, "many instruments' quotes disagree with their books", table)),
    );
    return { ...verdict, incidents: [...ofAll, ...(verdict.incidents ?? [])] };
  },
});
