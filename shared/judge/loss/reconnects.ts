import { firstIndex, median, sumOf } from "../../base/numbers.js";
import type { Window } from "../../base/time.js";
import { overlapping } from "../../base/windows.js";
import type { Facts } from "../facts/facts.js";
import { isUnlikely, isUnusual, mayBeLull } from "../facts/pauses.js";
import { dayBefore } from "../state/midnight.js";
import { CLOCK_SLACK, MANY, ONE_EVENT, RESUBSCRIBING, SEVERAL, TELLING } from "../thresholds.js";
import type { Sign } from "./line-marks.js";
import type { Loss } from "./loss.js";
import { BOOK, lossOf } from "./loss.js";
import type { Burst, Renewals } from "./renewals.js";
import type { Gap, SequenceGaps } from "./sequence-gaps.js";

const CAME_ANEW = "a reconnect, after which books came anew";

const isFetched = ({ books }: Burst): boolean => books.every((book) => book.isFetched);

/** Drops the bursts that are a recorder polling REST at a steady interval. Those say nothing of the socket. */
function withoutPolls(bursts: Burst[]): Burst[] {
  const intervals = bursts.slice(1).map(({ end }, at) => end - bursts[at].end);
  const usual = median(intervals);
  const isSteady = (interval: number | undefined): boolean => Math.abs((interval ?? Number.NaN) - usual) <= CLOCK_SLACK;
  const steady = intervals.filter(isSteady).length;
  if (steady < SEVERAL - 1 || 2 * steady < intervals.length) return bursts;
  return bursts.filter((burst, at) => !(isFetched(burst) && (isSteady(intervals[at - 1]) || isSteady(intervals[at]))));
}

/** Makes one loss of each new connection, however many signs of it there are. */
export class Reconnects {
  /** The reconnects of the whole stream or of a whole shard, sorted by line. */
  private readonly broad: (Loss & { time: number })[] = [];
  private readonly own: Loss[] = [];

  constructor(
    private readonly facts: Facts,
    private readonly sequences: SequenceGaps,
    private readonly gaps: readonly Gap[],
  ) {}

  /** Returns two lists: the reconnects that took every instrument, and those that took only one. */
  find(signs: readonly Sign[], renewals: Renewals): [Loss[], Loss[]] {
    const { sequences } = this;
    for (const sign of signs) if (!sign.isRefuted) this.addSign(sign);
    for (const sign of sequences.isMixed ? [] : sequences.restarts) {
      if (!sign.isRefuted && !this.lastIn({ start: sign.since, end: sign.time }, sign.shard)) this.addSign(sign);
    }
    const liveAt = this.liveBooks(renewals);
    const renewed = withoutPolls(renewals.bursts());
    for (const burst of renewed) {
      const isKnown = this.lastIn({ start: burst.end - RESUBSCRIBING, end: burst.end });
      const areMost = 2 * burst.books.length > liveAt(burst.end);
      if (areMost && !isKnown) this.addBurst(burst);
      const mayBeFills = burst.books.length < 2 * TELLING && burst.books.every(({ mayBeFill }) => mayBeFill);
      if (!isFetched(burst) && (areMost || !mayBeFills)) this.addBooks(burst);
    }
    if (signs.length === 0 && this.mayDropSilently()) this.addSilentDrops(renewed);
    return [this.broad, this.own];
  }

  /** The last reconnect that shows in a window. */
  private lastIn({ start, end }: Window, shard?: number): (Loss & { time: number }) | undefined {
    const { broad } = this;
    for (let at = firstIndex(broad.length, (index) => broad[index].time > end) - 1; at >= 0; at--) {
      if (broad[at].end < start) break;
      if (shard === undefined || broad[at].shard === shard) return broad[at];
    }
    return undefined;
  }

  private insert(loss: Loss & { time: number }): void {
    const { broad } = this;
    broad.splice(
      firstIndex(broad.length, (at) => broad[at].time > loss.time),
      0,
      loss,
    );
  }

  private addSign({ lastData, isRefuted, ...sign }: Sign): void {
    const { context, window, activity, pauses } = this.facts;
    if (!(lastData > 0)) {
      // This is the first connection. Starting late is a loss for the stream, but not for a shard that is added later.
      const isLate = sign.end - window.start > 2 * CLOCK_SLACK && sign.end <= activity.first + CLOCK_SLACK;
      if (!isLate || dayBefore(context) || this.own.length > 0) return;
      const detail = "the recording began after its window did";
      this.own.push(lossOf("unknown_opening", { start: window.start, end: sign.end }, sign.line, detail));
      return;
    }
    // The acknowledgements of the first connection can trail its first data.
    if (sign.books === "doubted" && !dayBefore(context) && sign.time <= activity.first + CLOCK_SLACK) return;
    const last = this.lastIn({ start: sign.time - CLOCK_SLACK, end: sign.time }, sign.shard);
    if (last && (sign.books === "doubted" || sign.start < last.end)) {
      last.end = Math.max(last.end, sign.end);
      if (sign.books === "suspect") last.books = "suspect";
      return;
    }
    // Heartbeats show that the socket was up, but a socket can stay up and send nothing.
    const wasUp = sign.shard < 0 && sign.start > lastData && mayBeLull(pauses.at({ start: lastData, end: sign.start }));
    this.insert({ ...sign, start: wasUp ? sign.start : lastData });
  }

  /** Data can flow again for some seconds before the first snapshot comes, so the drop is looked for that far back. */
  private addBurst({ end, books: [{ line, lastLine }] }: Burst): void {
    const { pauses } = this.facts;
    const recent = { start: end - RESUBSCRIBING, end };
    const unusual = overlapping(recent, pauses.all).filter((pause) => isUnusual(pauses.at(pause)));
    const from = firstIndex(this.gaps.length, (at) => this.gaps[at].end >= recent.start);
    const broken = this.gaps
      .slice(from, from + MANY)
      .filter((gap) => gap.line < line && gap.run.scope.tables & BOOK)
      .map(({ start }) => start);
    const starts = [lastLine, ...unusual.map(({ start }) => start), ...(broken.length ? [Math.max(...broken)] : [])];
    const loss = lossOf("reconnect", { start: Math.min(...starts), end }, line, CAME_ANEW, { books: "doubted" });
    if (loss.start > 0) this.insert({ ...loss, time: end });
  }

  /** Each book was without a subscription until its snapshot, and maybe for longer than the rest of the stream. */
  private addBooks(burst: Burst): void {
    const reconnect = this.lastIn(burst);
    const isQuiet =
      reconnect && !isUnlikely(this.facts.pausesOf("book").at({ start: burst.start, end: reconnect.start }));
    const start = isQuiet ? reconnect.start : burst.start;
    for (const { id, end, line } of burst.books) {
      if (start === reconnect?.start && end <= reconnect.end) continue;
      this.own.push(lossOf("reconnect", { start, end }, line, CAME_ANEW, { instrument: id, books: "unharmed" }));
    }
  }

  /** A recorder's numbers would show a new connection, and so would the snapshots that a socket sends to a subscriber. */
  private mayDropSilently(): boolean {
    const { clock, context } = this.facts;
    const { typeRows, exchange } = context.ledger;
    const hasSnapshots = context.venue.messages.some(
      ({ table, recurs }, type) => table === "book" && !recurs && typeRows[type] > 0 && !exchange.isJoined[type],
    );
    return !clock.hasRecorderNumbers && clock.lastReceived > 0 && !hasSnapshots;
  }

  /**
   * Finds drops in a recording with no greetings: a gap in the venue's numbers that spans a pause of the whole stream.
   */
  private addSilentDrops(bursts: readonly Burst[]): void {
    const { pauses } = this.facts;
    const found = new Map<number, Gap[]>();
    const renewed = new Set(bursts.map(({ end }) => pauses.all[pauses.indexAt(end)]));
    const open = this.gaps.filter((one) => one.missing > 0 && !this.lastIn(one));
    // A thin instrument's gap spans many pauses. The drop is the one that a shorter gap or a snapshot has shown.
    for (const gap of open.sort((a, b) => a.end - a.start - (b.end - b.start))) {
      const inside = overlapping({ start: gap.start + ONE_EVENT / 2, end: gap.end - ONE_EVENT / 2 }, pauses.all);
      if (inside.length === 0) continue;
      const longest = inside.reduce((most, pause) => (pause.length > most.length ? pause : most));
      const { end } = inside.find((pause) => found.has(pause.end) || renewed.has(pause)) ?? longest;
      if (!found.get(end)?.push(gap)) found.set(end, [gap]);
    }
    const detail = "a reconnect, which the venue's numbers show";
    const unclear: Gap[] = [];
    for (const [end, gaps] of found.size <= MANY ? found : []) {
      const pause = pauses.all[pauses.indexAt(end)];
      const paced = pauses.at(pause);
      const line = gaps.reduce((first, gap) => Math.min(first, gap.line), Number.POSITIVE_INFINITY);
      const loss = lossOf("reconnect", pause, line, detail, { books: "doubted", isByExchange: true });
      const isDrop = gaps.length >= SEVERAL || isUnusual(paced);
      if (isDrop) this.insert({ ...loss, time: end });
      // Chance can make such a pause, so the messages of a lone gap may be missing from elsewhere in it.
      const isSure = gaps.length > 1 || renewed.has(pause) || isUnlikely({ ...paced, length: pause.length });
      if (!isDrop || !isSure) unclear.push(...gaps);
    }
    // Drops too short to show as pauses take few messages.
    if (sumOf(unclear.map(({ missing }) => missing)) > TELLING + this.sequences.received / MANY) return;
    for (const gap of unclear)
      this.own.push(
        lossOf("reconnect", gap, gap.line, detail, { instrument: gap.run.scope.instrument, books: "doubted" }),
      );
  }

  /** Counts the books that are live at a time: known before it, and heard of after it. Ended markets say nothing. */
  private liveBooks({ firstCame }: Renewals): (time: number) => number {
    const { log } = this.facts;
    const books = log.named.filter((id) => log.rows(id, "book") > log.liveRows(id, "book") || log.last.seen[id] > 0);
    const spans = books.filter((id) => log.rows(id, "book") > 0).map((id) => ({ id, ...log.span(id, "book") }));
    const starts = Float64Array.from(spans, ({ id, start }) =>
      log.last.seen[id] > 0 ? 0 : firstCame[id] || start,
    ).sort();
    const ends = Float64Array.from(spans, ({ end }) => end).sort();
    const before = (times: Float64Array, time: number): number => firstIndex(times.length, (at) => times[at] >= time);
    return (time) => before(starts, time - ONE_EVENT) - before(ends, time - ONE_EVENT);
  }
}
