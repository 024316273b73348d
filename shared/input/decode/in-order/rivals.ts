import type { DecodedBatch } from "../../../model/batch.js";
import { BATCH_TABLES, DATA, OTHER } from "../../../model/batch.js";
import { withoutRows } from "../../../model/columns/builder.js";
import { unpack } from "../../../model/columns/rows.js";
import type { MarketTable } from "../../../model/tables.js";
import type { Venue } from "../../../model/venue.js";
import type { Instruments } from "./instruments.js";

/** Where two streams tell of the same trades or the same book, only one of them may reach the tables. */

/**
 * The kept stream says something whenever the other does, if later. After this many of the other's messages with
 * none of its own, it has been unsubscribed.
 */
const UNANSWERED = 200;

/** Takes rows out of a table, with their lines' numbers. A line that is left with no rows becomes `other`. */
export function setAside({ tables }: DecodedBatch, table: MarketTable, rows: readonly number[]): void {
  if (rows.length === 0) return;
  const { line } = tables[table].arrays;
  const isAside = new Uint8Array(tables.lines.length);
  for (const row of rows) isAside[line[row]] = 1;
  tables[table] = withoutRows(BATCH_TABLES[table], tables[table], rows);
  for (const kept of tables[table].arrays.line ?? []) isAside[kept] = 0;
  const classes = tables.lines.arrays.class;
  for (let at = 0; at < isAside.length; at++) if (isAside[at] === 1 && classes[at] === DATA) classes[at] = OTHER;
  const numbers: number[] = [];
  const { length, arrays } = tables.sequences;
  for (let row = 0; row < length; row++) if (isAside[arrays.line[row]] === 1) numbers.push(row);
  tables.sequences = withoutRows(BATCH_TABLES.sequences, tables.sequences, numbers);
}

export interface KeptBook {
  /** That of the stream whose snapshot the book stands on, or 0. */
  depth: number;
  unanswered: number;
  /** The number of the last message that was set aside. Some streams repeat a book that has not changed. */
  lastSeq: number | null;
}

/** Keeps each instrument's deepest stream that has sent a snapshot, so that a shallow book never wipes a deep one. */
export function keepDeepest(batch: DecodedBatch, { messages, traits }: Venue, books: Instruments<KeptBook>): void {
  const { length, line, type, instrument, is_snapshot, exchange_seq } = unpack(BATCH_TABLES.book, batch.tables.book);
  const depths = messages.map(({ depth }) => depth ?? Number.MAX_SAFE_INTEGER);
  const aside: number[] = [];
  let isKept = true;
  for (let row = 0; row < length; row++) {
    if (row === 0 || line[row] !== line[row - 1] || instrument[row] !== instrument[row - 1]) {
      const book = books.at(instrument[row]);
      const depth = depths[type[row]];
      if (is_snapshot[row] === 1 && (depth > book.depth || book.unanswered >= UNANSWERED)) book.depth = depth;
      // Updates that are joined by id fit any snapshot, and are needed before the deep one comes.
      isKept = depth === book.depth || (depth > book.depth && (book.depth === 0 || traits.book?.joinsById === true));
      if (isKept) book.unanswered = 0;
      else if (exchange_seq[row] !== book.lastSeq) book.unanswered++;
      if (!isKept) book.lastSeq = Number.isNaN(exchange_seq[row]) ? null : exchange_seq[row];
    }
    if (!isKept) aside.push(row);
  }
  setAside(batch, "book", aside);
}

/** A run of trade ids, which is empty while `last` is -1. */
interface Ids {
  first: number;
  last: number;
}

export interface KeptTrades {
  /** The ids that plain trades have had, and those that the last run of kept aggregates covers. */
  plain: Ids;
  summed: Ids;
  unanswered: number;
}

export const noTrades = (): KeptTrades => ({
  plain: { first: 0, last: -1 },
  summed: { first: 0, last: -1 },
  unanswered: 0,
});

function extend(ids: Ids, first: number, last: number): void {
  if (ids.last < 0) ids.first = first;
  ids.last = Math.max(ids.last, last);
}

/** Keeps plain trades where they come and aggregates where they do not, and by their ids no trade twice. */
export function keepEachTradeOnce(batch: DecodedBatch, { messages }: Venue, kept: Instruments<KeptTrades>): void {
  const { tables } = batch;
  const { length, line, type, instrument, exchange_seq } = unpack(BATCH_TABLES.trades, tables.trades);
  const numbers = unpack(BATCH_TABLES.sequences, tables.sequences);
  const isAggregate = messages.map(({ aggregates }) => aggregates !== undefined);
  const isPlain = messages.map((message) => messages.some(({ aggregates }) => aggregates === message.type));
  const [aside, ranges]: number[][] = [[], []];
  let range = -1;
  for (let row = 0; row < length; row++) {
    if (isPlain[type[row]] && exchange_seq[row] >= 0) {
      const state = kept.at(instrument[row]);
      state.unanswered = 0;
      extend(state.plain, exchange_seq[row], exchange_seq[row]);
      if (exchange_seq[row] >= state.summed.first && exchange_seq[row] <= state.summed.last) aside.push(row);
    } else if (isAggregate[type[row]]) {
      // The range of an aggregate's trades is the one number of its type that has a `first_seq`.
      do range++;
      while (range < numbers.length && !(numbers.line[range] === line[row] && numbers.first_seq[range] >= 0));
      const state = kept.at(instrument[row]);
      const first = numbers.first_seq[range];
      const last = numbers.exchange_seq[range];
      const { plain, summed } = state;
      const takesOver = plain.last >= 0 && first > plain.last && ++state.unanswered > UNANSWERED;
      // That one range stays, so that the trades between the two streams show as a gap.
      if (takesOver) plain.last = summed.last = -1;
      else ranges.push(range);
      if (plain.last < 0 || last < plain.first) extend(summed, first, last);
      else aside.push(row);
    }
  }
  tables.sequences = withoutRows(BATCH_TABLES.sequences, tables.sequences, ranges);
  setAside(batch, "trades", aside);
}
