import { grown } from "../../base/bytes.js";
import { SECOND } from "../../base/time.js";
import type { Batch } from "../../model/batch.js";
import { ADD, ASK, BID, CLEAR } from "../../model/tables.js";
import type { BookRules } from "../../model/venue.js";
import { Checksums } from "./checksums.js";
import { Depths } from "./depths.js";
import { type LevelRows, Sides } from "./sides.js";
import { samePrice, Tops } from "./tops.js";
import { type Fault, type FaultListener, Trust } from "./trust.js";

/** How long a book may be wrong where only the receive clock says which updates belong together. */
const UNTIMED_GRACE = SECOND;

/**
 * Replays every instrument's book, for any venue. An update is one instrument's part of one message, a snapshot
 * included. It is judged once all its levels are in.
 */
export class BookRebuild {
  readonly sides = new Sides();
  readonly tops = new Tops();
  readonly trust: Trust;
  judged = 0;
  /** Updates of a book that is not known: most come before its first snapshot. */
  unjudged = 0;
  checksumsCompared = 0;
  bestsCompared = 0;
  private isKnown = new Int32Array(0);
  private readonly depths: Depths | null;
  private readonly checksums: Checksums | null;

  constructor(
    private readonly rules: BookRules,
    private readonly names: { readonly size: number },
    listener: FaultListener,
  ) {
    this.trust = new Trust(listener);
    this.depths = rules.depths ? new Depths(this.sides, rules.depths) : null;
    this.checksums = rules.checksumLevels ? new Checksums(this.sides, rules.checksumLevels) : null;
  }

  add(batch: Batch): void {
    const { length } = batch.book;
    const { size } = this.names;
    this.tops.reset(length, length > 0 ? size : 0);
    if (length + batch.subscriptions.length === 0) return;
    this.isKnown = grown(this.isKnown, size);
    for (const part of [this.sides, this.trust, this.depths]) part?.reserve(size);
    const acknowledged = this.addRows(batch);
    this.depths?.acknowledge(batch.subscriptions, acknowledged, batch.lines.length);
  }

  /** Returns how many of the batch's subscriptions it has taken in. */
  private addRows(batch: Batch): number {
    const { sides, tops, trust, depths, checksums, isKnown } = this;
    const { length, instrument, line, action, side, time, checksum, best_bid, best_ask } = batch.book;
    const { price, price_low, size, size_low, is_snapshot } = batch.book;
    const levels: LevelRows = { price, price_low, size, size_low };
    const { best } = sides;
    let acknowledged = 0;

    for (let from = 0, to = 1; from < length; from = to++) {
      const id = instrument[from];
      const isSnapshot = action[from] === CLEAR;
      while (to < length && instrument[to] === id && line[to] === line[from] && action[to] !== CLEAR) {
        // A line can hold several messages of one instrument. A snapshot's rows are its bids and then its asks.
        if (isSnapshot && (is_snapshot[to] !== 1 || side[to] < side[to - 1])) break;
        if (checksums !== null && !samePrice(checksum[to], checksum[from])) break;
        to++;
      }
      const last = to - 1;
      const statedBid = best_bid[last];
      const statedAsk = best_ask[last];
      if (isKnown[id] === 0 && !isSnapshot) {
        this.unjudged++;
        tops.note(id, last, statedBid, statedAsk);
        continue;
      }

      let isOpen = trust.isOpen(id);
      if (isOpen) trust.advance(id, time[from], isSnapshot);
      let negative = -1;
      if (isSnapshot) {
        if (depths !== null) acknowledged = depths.acknowledge(batch.subscriptions, acknowledged, line[from]);
        negative = this.replace(id, levels, side, from + 1, to);
      } else {
        for (let row = from; row < to; row++) {
          if (!sides.apply(2 * id + side[row], levels, row, action[row] === ADD)) negative = row;
        }
        if (depths !== null) depths.trim(id);
      }

      const hasChecksum = checksums !== null && !Number.isNaN(checksum[last]);
      const statedSum = hasChecksum ? checksum[last] | 0 : 0;
      const sum = hasChecksum ? checksums.against(id, statedSum) : 0;
      if (sum !== statedSum && depths?.mayBeStale(id)) {
        // The fault may lie in not knowing the depth, so nothing is judged until the next snapshot.
        isKnown[id] = 0;
        this.unjudged++;
        tops.note(id, last, Number.NaN, Number.NaN);
        continue;
      }
      const bid = best[2 * id + BID];
      const ask = best[2 * id + ASK];
      const isStated = !(Number.isNaN(statedBid) && Number.isNaN(statedAsk));
      this.judged++;
      if (hasChecksum) this.checksumsCompared++;
      if (isStated) this.bestsCompared++;

      const isMisstated = isStated && !(samePrice(bid, statedBid) && samePrice(ask, statedAsk));
      if (negative >= 0 || sum !== statedSum || isMisstated || bid > ask) {
        const wrong = sum !== statedSum ? "checksum" : isMisstated ? "stated_best" : "crossed";
        if (negative >= 0) this.found(batch, negative, "negative_level", sum);
        else if (!trust.persists(id, wrong)) this.found(batch, last, wrong, sum);
        isOpen = true;
      } else if (isOpen) {
        trust.agrees(id, hasChecksum);
        isOpen = trust.isOpen(id);
      }

      // A doubted book keeps the top that it had, and an untrusted one has none.
      if (isStated || !isOpen) tops.note(id, last, isStated ? statedBid : bid, isStated ? statedAsk : ask);
      else if (!trust.trusts(id)) tops.note(id, last, Number.NaN, Number.NaN);
    }
    return acknowledged;
  }

  /** Returns a row whose size is negative, or -1. */
  private replace(id: number, levels: LevelRows, side: Int32Array, from: number, to: number): number {
    let split = from;
    while (split < to && side[split] === BID) split++;
    const inBids = this.sides.replace(2 * id + BID, levels, from, split);
    const inAsks = this.sides.replace(2 * id + ASK, levels, split, to);
    this.isKnown[id] = 1;
    this.depths?.restart(id);
    this.checksums?.restart(id);
    return Math.max(inBids, inAsks);
  }

  private found(batch: Batch, row: number, kind: Fault["kind"], sum: number): void {
    const rows = batch.book;
    const instrument = rows.instrument[row];
    const fault: Fault = {
      kind,
      instrument,
      time: rows.time[row],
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
    else this.trust.doubt(fault, Number.isNaN(rows.ts_event[row]) ? UNTIMED_GRACE : 0);
  }
}

/** A fill only takes levels away, so it cannot explain a stated price that is better than any in the book. */
function fillCouldExplain({ bid, ask, stated }: Fault): boolean {
  return (Number.isNaN(stated.bid) || stated.bid <= bid) && (Number.isNaN(stated.ask) || stated.ask >= ask);
}
