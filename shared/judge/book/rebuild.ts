import { grown } from "../../base/bytes.js";
import type { Batch } from "../../model/batch.js";
import type { LossCause } from "../../model/loss.js";
import { ADD, ASK, BID, CLEAR } from "../../model/tables.js";
import type { BookRules } from "../../model/venue.js";
import type { Facts } from "../facts/facts.js";
import type { Losses } from "../loss/losses.js";
import { Statements } from "../loss/statements.js";
import { perInstrument } from "../state/columns.js";
import { LEAST_STOP, LONGEST_LAG, ONE_EVENT } from "../thresholds.js";
import { Checksums } from "./checksums.js";
import { Depths } from "./depths.js";
import { DerivedRows } from "./derived-rows.js";
import { BookFaults, fillCouldExplain } from "./faults.js";
import type { LevelRows } from "./sides.js";
import { Sides } from "./sides.js";
import { samePrice, Tops } from "./tops.js";
import type { Fault } from "./trust.js";
import { Trust } from "./trust.js";

/** A book has had no row, updates but no snapshot, a snapshot, or one that stands in for a better book. */
const [UNSEEN, UNKNOWN_SO_FAR, KNOWN, STAND_IN] = [0, 1, 2, 3];

const NONE = Number.NaN;

/** A row's `source_line`, with a fraction that orders the messages within the line. */
const pointOf = ({ firstLine, book }: Batch, row: number): number =>
  firstLine + book.line[row] + row / (book.length + 1);
const after = (batch: Batch, row: number): number => pointOf(batch, row) + 0.5 / (batch.book.length + 1);

/**
 * Rebuilds every instrument's book, for any venue. An update is one instrument's part of one message, a snapshot
 * included. It is judged once all its levels are in.
 */
export class BookRebuild {
  readonly sides = new Sides();
  readonly tops = new Tops();
  /** When each book was shown to be right, by a snapshot or by a checksum over all its levels. */
  readonly statements = new Statements();
  readonly faults: BookFaults;
  readonly trust = new Trust((fault) => this.faults.add(fault, this.trust.trusts(fault.instrument)));
  readonly derived: DerivedRows;
  readonly depths: Depths | null;
  readonly checksums: Checksums | null;
  judged = 0;
  /** Updates of a book that is not known, or is known to have lost data. */
  unjudged = 0;
  checksumsCompared = 0;
  bestsCompared = 0;
  readonly each = perInstrument({
    // Its last update: the two clocks that it bore, when it came, and its `source_line`.
    ...{ event: NONE, received: NONE, came: NONE, line: -1 },
    // The latest exchange time of its changes, and of its snapshots.
    ...{ changed: NONE, replaced: NONE },
    // When it was first and last shown to be right.
    ...{ knownSince: Number.POSITIVE_INFINITY, stated: NONE },
  });
  /** The id of the scope that numbers each book's updates, or -1. */
  scopes = new Int32Array(0);
  /** The books that had updates before their first snapshot. */
  readonly late: number[] = [];
  private standing = new Uint8Array(0);
  /** By scope: the books that its next break will touch. */
  private readonly exposed = new Map<number, Set<number>>();
  private readonly rules: BookRules;
  /** The last row of the update in hand, and how far the batch's other lists have been taken in. */
  private row = 0;
  private readonly taken = { breaks: 0, subscriptions: 0, sequences: 0 };

  constructor(
    private readonly facts: Facts,
    private readonly losses: Pick<Losses, "traces" | "renewals">,
  ) {
    const { sides } = this;
    const { venue, keepsRows, sampleLimit } = facts.context;
    this.rules = venue.traits.book ?? {};
    const { depths, checksumLevels } = this.rules;
    this.faults = new BookFaults(sampleLimit);
    this.derived = new DerivedRows(sides, facts.log, keepsRows);
    this.depths = depths
      ? new Depths(sides, depths, (side, price, low) => this.derived.remove(this.row, side, price, low))
      : null;
    this.checksums = checksumLevels ? new Checksums(sides, checksumLevels) : null;
  }

  reserve(): void {
    const { size } = this.facts.context.names;
    this.standing = grown(this.standing, size);
    this.scopes = grown(this.scopes, size, -1);
    for (const part of [this.each, this.sides, this.trust, this.depths]) part?.reserve(size);
  }

  /** The book is whole as of `time`, and `scope` numbers its updates. */
  know(id: number, scope: number, time: number): void {
    if (this.standing[id] < KNOWN) this.each.knownSince[id] = time || 0;
    this.standing[id] = KNOWN;
    if (this.scopes[id] !== scope) this.exposed.get(this.scopes[id])?.delete(id);
    this.scopes[id] = scope;
    this.exposed.set(scope, (this.exposed.get(scope) ?? new Set<number>()).add(id));
  }

  add(batch: Batch): void {
    const { length } = batch.book;
    const { context, log } = this.facts;
    const { traces } = this.losses;
    const books = this.exposed.size + length + batch.subscriptions.length > 0 ? context.names.size : 0;
    this.tops.reset(length, length > 0 ? books : 0);
    this.derived.begin(books);
    this.statements.begin(batch, traces, books);
    if (books === 0) return;
    this.reserve();
    const { event, received } = this.each;
    for (const id of log.newcomers)
      if (this.standing[id] >= KNOWN) this.derived.open(id, event[id], received[id], this.trust.trusts(id));
    Object.assign(this.taken, { breaks: 0, subscriptions: 0, sequences: 0 });
    traces.breaks.sort((a, b) => a.line - b.line);
    this.addRows(batch);
    this.takeBreaks(batch, batch.lines.length);
    this.depths?.acknowledge(batch.subscriptions, this.taken.subscriptions, batch.lines.length);
  }

  private addRows(batch: Batch): void {
    const { sides, tops, trust, depths, checksums, standing, each, derived } = this;
    const { length, instrument, line, action, side, time, checksum, best_bid, best_ask, ts_event, item } = batch.book;
    const { price, price_low, size, size_low, type, is_stand_in } = batch.book;
    const { isJoined } = this.facts.context.ledger.exchange;
    const { is_snapshot = batch.book.is_snapshot } = batch.packed.book.arrays;
    const levels: LevelRows = { price, price_low, size, size_low };
    const { best } = sides;
    const { ts_recv } = batch.lines;
    const came = this.facts.clock.times;
    let nextBreak = this.takeBreaks(batch, -1);
    for (let from = 0, to = 1; from < length; from = to++) {
      const id = instrument[from];
      const at = line[from];
      const isSnapshot = action[from] === CLEAR;
      while (to < length && instrument[to] === id && line[to] === at && action[to] !== CLEAR) {
        // A line can hold several messages of one instrument. A snapshot's rows are its bids and then its asks.
        if (isSnapshot && (is_snapshot[to] !== 1 || side[to] < side[to - 1])) break;
        if (checksums !== null && !samePrice(checksum[to], checksum[from])) break;
        to++;
      }
      if (nextBreak <= at) nextBreak = this.takeBreaks(batch, at);
      const last = to - 1;
      const statedBid = best_bid[last];
      const statedAsk = best_ask[last];
      if (standing[id] < KNOWN && !isSnapshot) {
        if (standing[id] === UNSEEN) this.late.push(id);
        standing[id] = UNKNOWN_SO_FAR;
        this.unjudged++;
        tops.note(id, last, statedBid, statedAsk);
        continue;
      }

      if (trust.isOpen(id)) trust.advance(id, time[from]);
      const before = each.came[id];
      let negative = -1;
      if (isSnapshot) negative = this.replace(batch, id, levels, from, to);
      else {
        for (let row = from; row < to; row++) {
          if (!sides.apply(2 * id + side[row], levels, row, action[row] === ADD)) negative = row;
        }
        this.row = last;
        if (depths !== null) depths.trim(id);
      }
      if (is_stand_in[from] === 1) this.standIn(batch, last, before || came[at]);
      each.event[id] = ts_event[last];
      each.received[id] = ts_recv[at];
      each.came[id] = came[at];
      each.line[id] = batch.firstLine + at;

      const hasChecksum = checksums !== null && !Number.isNaN(checksum[last]);
      const statedSum = hasChecksum ? checksum[last] | 0 : 0;
      const sum = hasChecksum ? checksums.against(id, statedSum) : 0;
      if (hasChecksum && sum === statedSum && standing[id] === KNOWN && this.isWhollySummed(id))
        this.state(batch, id, last, this.scopes[id], each.line[id], false);
      else if (sum !== statedSum && depths?.mayBeStale(id))
        this.lose(batch, last, each.stated[id], "its depth is not known, and its checksum has stopped matching");

      // A snapshot may start a book's numbers again, so they do not show that it is an old one.
      const isByTime = this.scopes[id] < 0 || (isSnapshot && !isJoined[type[from]]);
      if (isByTime && this.isOutOfTurn(batch, id, last, isSnapshot)) {
        // A late message was missing from its exchange time on. That time may be wrong, so `earliest` bounds it.
        const earliest = each.stated[id] - (checksums === null ? LONGEST_LAG : 0);
        const since = Math.max(earliest, Math.min(ts_event[last], before));
        this.lose(batch, last, since, "a message came after newer ones, so it is late or a repeat");
      }

      const bid = best[2 * id + BID];
      const ask = best[2 * id + ASK];
      const isStated = !(Number.isNaN(statedBid) && Number.isNaN(statedAsk));
      if (trust.hasLost(id)) this.unjudged++;
      else {
        this.judged++;
        if (hasChecksum) this.checksumsCompared++;
        if (isStated) this.bestsCompared++;
        const isMisstated = isStated && !(samePrice(bid, statedBid) && samePrice(ask, statedAsk));
        if (negative >= 0 || sum !== statedSum || isMisstated || bid > ask) {
          const wrong = sum !== statedSum ? "checksum" : isMisstated ? "stated_best" : "crossed";
          // With no numbers, the update that went astray can be any since the book was last shown to be right.
          const since = isSnapshot ? came[at] : this.scopes[id] < 0 ? each.stated[id] : before;
          if (negative >= 0) this.found(batch, negative, "negative_level", sum, since);
          else if (!trust.persists(id, wrong)) this.found(batch, last, wrong, sum, since);
        } else if (trust.isOpen(id)) trust.agrees(id);
      }

      // A doubted book keeps the top that it had, and an untrusted one has none.
      if (isStated || !trust.isOpen(id)) tops.note(id, last, isStated ? statedBid : bid, isStated ? statedAsk : ask);
      else if (!trust.trusts(id)) tops.note(id, last, Number.NaN, Number.NaN);
      if (derived.isKept) derived.noteTop(id, trust.trusts(id), batch, at, ts_event[last], item[last]);
    }
  }

  /** Applies the breaks up to a line, and returns the line of the next. */
  private takeBreaks(batch: Batch, upTo: number): number {
    const { breaks } = this.losses.traces;
    const { taken, facts } = this;
    for (; taken.breaks < breaks.length && breaks[taken.breaks].line <= upTo; taken.breaks++) {
      const { line, sequence } = breaks[taken.breaks];
      const touched = this.exposed.get(sequence) ?? new Set<number>();
      const { instrument = -1 } = facts.context.ledger.exchange.scopes[sequence] ?? {};
      if (this.standing[instrument] >= KNOWN) touched.add(instrument);
      for (const id of touched) {
        this.trust.distrust(id, true);
        const event = Number.isNaN(batch.lines.ts_recv[line]) ? facts.clock.times[line] : Number.NaN;
        if (this.derived.isKept && facts.log.hasRows(id)) this.derived.noteTop(id, false, batch, line, event, 0);
      }
      touched.clear();
    }
    return taken.breaks < breaks.length ? breaks[taken.breaks].line : 2 ** 30;
  }

  /**
   * With no numbers, only exchange time shows that an old message has undone newer ones. It never goes back within one
   * instrument and type, but the snapshot of a new subscription can be of any age.
   */
  private isOutOfTurn({ book }: Batch, id: number, row: number, isSnapshot: boolean): boolean {
    const event = book.ts_event[row];
    if (Number.isNaN(event) || (isSnapshot && !this.facts.context.venue.messages[book.type[row]].recurs)) return false;
    const latest = isSnapshot ? this.each.replaced : this.each.changed;
    const isBehind = event < latest[id];
    // A time that lies in the future was itself the wrong one.
    if (!isBehind || latest[id] > this.each.came[id] + LONGEST_LAG) latest[id] = event;
    return isBehind;
  }

  private isWhollySummed(id: number): boolean {
    const { sides } = this;
    const most = this.rules.checksumLevels as number;
    const isShallow = sides.levels(2 * id + BID) < most && sides.levels(2 * id + ASK) < most;
    return isShallow || (this.depths !== null && this.depths.depthOf(id) <= most);
  }

  /**
   * Records that the book is right as of this row. With `isKept`, the statement is stored even if another came just
   * before.
   */
  private state(batch: Batch, id: number, row: number, sequence: number, heard: number, isKept: boolean): void {
    const { statements, trust } = this;
    const line = pointOf(batch, row);
    const time = this.facts.clock.times[batch.book.line[row]];
    const isChanged = !trust.trusts(id) || sequence !== this.scopes[id] || this.standing[id] !== KNOWN;
    if (isKept || isChanged || statements.isWanted(id, line, line, time))
      statements.add(id, { line, time, sequence, heard });
    if (isChanged) this.know(id, sequence, time);
    if (isChanged || batch.book.action[row] === CLEAR) trust.verify(id);
    this.each.stated[id] = time;
  }

  private lose(batch: Batch, row: number, since: number, why: string, cause: LossCause = "bad_book"): void {
    const id = batch.book.instrument[row];
    if (this.trust.trusts(id)) this.faults.lose(id, cause, since, after(batch, row), why);
    this.trust.distrust(id, true);
  }

  private standIn(batch: Batch, row: number, since: number): void {
    const why = "another book of this instrument stands in for its best one, or cannot be told from it";
    this.lose(batch, row, since, why, "rival_book");
    this.standing[batch.book.instrument[row]] = STAND_IN;
  }

  /** Takes in a snapshot. Returns a row whose size is negative, or -1. */
  private replace(batch: Batch, id: number, levels: LevelRows, from: number, to: number): number {
    const { side, line, is_stand_in, is_snapshot } = batch.book;
    const { taken, depths, sides } = this;
    const quiet = { id, start: this.each.came[id], end: this.facts.clock.times[line[from]] };
    if (quiet.end - quiet.start >= LEAST_STOP && is_snapshot[from] === 1 && this.standing[id] >= KNOWN) {
      if (sides.lacksAny(id, side, levels, from + 1, to)) this.losses.renewals.unannounced.push(quiet);
    }
    if (is_stand_in[from] !== 1 || this.standing[id] !== STAND_IN) this.addSnapshot(batch, id, from);
    if (depths !== null) taken.subscriptions = depths.acknowledge(batch.subscriptions, taken.subscriptions, line[from]);
    let split = from + 1;
    while (split < to && side[split] === BID) split++;
    const inBids = sides.replace(2 * id + BID, levels, from + 1, split);
    const inAsks = sides.replace(2 * id + ASK, levels, split, to);
    depths?.restart(id);
    this.checksums?.restart(id);
    return Math.max(inBids, inAsks);
  }

  /**
   * A snapshot of a known book means a new subscription, unless its number follows on or the venue sends snapshots
   * anyway.
   */
  private addSnapshot(batch: Batch, id: number, row: number): void {
    const { rules, each } = this;
    const { step, instrument, scope: scopes } = batch.sequences;
    const line = batch.book.line[row];
    const numbered = this.sequenceRow(batch, id, line);
    const { recurs = false, depth } = this.facts.context.venue.messages[batch.book.type[row]];
    const isJoined = this.facts.context.ledger.exchange.isJoined[batch.book.type[row]];
    // The ids of a book that is only ever sent whole skip as they like, so they cannot show that it lost nothing.
    const scope = numbered < 0 || (isJoined && depth) ? -1 : scopes[numbered];
    const isInTurn = scope >= 0 && scope === this.scopes[id];
    // A subscription's numbers show by themselves what it lost.
    const goesOn = isInTurn && (instrument[numbered] < 0 || step[numbered] === 1);
    this.losses.renewals.firstCame[id] ??= this.facts.clock.timeFrom(line);
    const mayRenew = this.standing[id] >= KNOWN && !goesOn && (!recurs || rules.fillGrace !== undefined);
    const isRenewal = mayRenew && this.losses.renewals.snapshot(batch, line, id, each.came[id], isJoined);
    const heard = goesOn || (isInTurn && step[numbered] === 0) ? batch.firstLine + line : each.line[id];
    this.state(batch, id, row, scope, heard, isRenewal);
  }

  /** The row of `sequences` that numbers an instrument's message in this line, or -1. */
  private sequenceRow({ sequences }: Batch, id: number, at: number): number {
    const { length, line, instrument } = sequences;
    const { taken } = this;
    while (taken.sequences < length && line[taken.sequences] < at) taken.sequences++;
    for (let row = taken.sequences; row < length && line[row] === at; row++)
      if (instrument[row] < 0 || instrument[row] === id) return row;
    return -1;
  }

  private found(batch: Batch, row: number, kind: Fault["kind"], sum: number, since: number): void {
    const rows = batch.book;
    const instrument = rows.instrument[row];
    const fault: Fault = {
      kind,
      instrument,
      time: rows.time[row],
      since,
      line: after(batch, row),
      place: batch.place(rows.line[row]),
      bid: this.sides.best[2 * instrument + BID],
      ask: this.sides.best[2 * instrument + ASK],
      checksum: sum >>> 0,
      stated: { bid: rows.best_bid[row], ask: rows.best_ask[row], checksum: rows.checksum[row] },
      level: { side: rows.side[row], price: rows.price[row], size: rows.size[row] },
    };
    const { fillGrace } = this.rules;
    if (kind === "negative_level" || kind === "checksum") this.trust.confirm(fault, 1);
    else if (fillGrace !== undefined && fillCouldExplain(fault)) this.trust.doubt(fault, fillGrace);
    // With no exchange time, only the receive clock says which updates belong together.
    else this.trust.doubt(fault, Number.isNaN(rows.ts_event[row]) ? ONE_EVENT : 0);
  }
}
