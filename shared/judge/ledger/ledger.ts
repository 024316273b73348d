import { reusable } from "../../base/bytes.js";
import { firstIndex } from "../../base/numbers.js";
import type { Window } from "../../base/time.js";
import { SECOND } from "../../base/time.js";
import {
  BATCH_TABLE_NAMES,
  BATCH_TABLES,
  type Batch,
  type BatchTable,
  DUPLICATE,
  type Exclusion,
  LINE_CLASSES,
  MAX_SAMPLES,
  type RowsOf,
  type SourceBatch,
} from "../../model/batch.js";
import { withoutRows } from "../../model/columns/builder.js";
import { Names } from "../../model/columns/names.js";
import { type PackedRows, textStart, unpack } from "../../model/columns/rows.js";
import type { LineTally } from "../../model/source-traits.js";
import { MARKET_TABLES, type MarketTable } from "../../model/tables.js";
import { mayBeSnapshot, type Venue } from "../../model/venue.js";
import type { ClosingState } from "../state/closing-state.js";
import { LONGEST_LAG } from "../thresholds.js";
import { AskPricing } from "./ask-pricing.js";
import { ExchangeSequences } from "./exchange-sequences.js";
import { withLiquidationTrades } from "./liquidations.js";
import { LiveBooks } from "./live-books.js";
import { Overlap } from "./overlap.js";
import { RecentTrades } from "./recent-trades.js";
import { RecorderSequence } from "./recorder-sequence.js";
import { SnapshotJoins } from "./snapshot-joins.js";
import { SEEN_IN_SNAPSHOT, SEEN_LIVE, TradeKeys, UNSEEN } from "./trade-keys.js";
import { contentOf, transactionKeys } from "./trade-marks.js";

export type LineCounts = Record<"total" | (typeof LINE_CLASSES)[number], number>;

type Lines = RowsOf<"lines">;

const NAME_COLUMNS = BATCH_TABLE_NAMES.flatMap((table) =>
  Object.entries(BATCH_TABLES[table]).flatMap(([column, kind]) => (kind === "name" ? { table, column } : [])),
);

const TIMED = { ts_event: "time", line: "index", is_snapshot: "flag" } as const;

/**
 * Takes decoded batches in recorded order and settles what depends on the lines before: which are duplicates, and
 * which id each name has. It counts every line in exactly one class.
 */
export class Ledger implements LineTally {
  readonly names = new Names();
  /** Rows that are kept, per table. */
  readonly rows: Record<MarketTable, number> = { trades: 0, quotes: 0, book: 0, lifecycle: 0, liquidations: 0 };
  /** Per message type, by its index in the venue: rows that are kept, and elements whether kept or not. */
  readonly typeRows: Float64Array;
  readonly typeElements: Float64Array;
  private readonly typeLines: Float64Array;
  excluded = 0;
  private readonly classes = new Float64Array(LINE_CLASSES.length);
  private total = 0;
  readonly recorder: RecorderSequence;
  readonly exchange: ExchangeSequences;
  /** Undefined for loose captures, which are in no chain. */
  readonly recentTrades: RecentTrades | undefined;
  /** These two are for the venues whose books need them. */
  readonly pricing: AskPricing | undefined;
  private readonly joins: SnapshotJoins | undefined;
  private readonly liveBooks: LiveBooks;
  private readonly overlap: Overlap;
  /** A page of the venue's REST API can give a trade another time than its socket did. */
  private readonly hasPagedTrades: boolean;
  private readonly trades = new TradeKeys();
  private readonly filled = {
    recorder_step: reusable(Float64Array),
    recorder_lost: reusable(Float64Array),
    step: reusable(Float64Array),
    scope: reusable(Int32Array),
  };
  private readonly times = MARKET_TABLES.map(() => reusable(Float64Array));
  /** A loose capture's window starts with its live data. */
  private firstLiveTime = Number.POSITIVE_INFINITY;

  constructor(
    private readonly venue: Venue | undefined,
    private readonly window: Window | undefined,
    private readonly fileNames: readonly string[],
    private readonly sampleLimit = MAX_SAMPLES,
    opening?: ClosingState,
    usesYesPrice: boolean | "auto" = "auto",
  ) {
    const { messages = [], traits = {} } = venue ?? {};
    const replays = messages.some((message) => message.table === "trades" && mayBeSnapshot(message));
    this.recorder = new RecorderSequence(opening?.recorder);
    this.exchange = new ExchangeSequences({ messages, traits }, this.names, opening);
    this.pricing = traits.book?.hasTwoPricings
      ? new AskPricing(this.exchange, usesYesPrice, opening?.yes_priced)
      : undefined;
    this.joins = this.exchange.isJoined.includes(true) ? new SnapshotJoins(this.exchange) : undefined;
    this.overlap = new Overlap(messages.map(({ table }) => table === "trades"));
    this.hasPagedTrades = messages.some(({ fields }) => fields.is_paged !== undefined);
    this.liveBooks = new LiveBooks(messages);
    this.recentTrades = window && new RecentTrades(this.names, window, replays, opening);
    this.typeLines = new Float64Array(venue?.messages.length ?? 0);
    this.typeRows = new Float64Array(venue?.messages.length ?? 0);
    this.typeElements = new Float64Array(this.typeRows.length);
  }

  get lines(): LineCounts {
    const [empty, control, other, data, duplicate, invalid, unknown] = this.classes;
    return { total: this.total, data, control, other, duplicate, invalid, unknown, empty };
  }

  get totalRows(): number {
    return MARKET_TABLES.reduce((sum, table) => sum + this.rows[table], 0);
  }

  ofType(type: string): { lines: number; elements: number } {
    const index = this.venue?.messages.findIndex((message) => message.type === type) ?? -1;
    return { lines: this.typeLines[index], elements: this.typeElements[index] };
  }

  add(source: SourceBatch): Batch {
    const packed = source.tables;
    this.renumberNames(source);
    const { filled } = this;
    for (const name of ["recorder_step", "recorder_lost"] as const)
      packed.lines.arrays[name] = filled[name](packed.lines.length);
    for (const name of ["scope", "step"] as const)
      packed.sequences.arrays[name] = filled[name](packed.sequences.length);
    const lines = unpack(BATCH_TABLES.lines, packed.lines);
    for (const table of MARKET_TABLES) this.addTimes(table, packed[table], lines);

    const redelivered = [
      ...this.redeliveries(this.recorder.follow(lines), lines, packed.trades),
      ...this.overlap
        .follow(lines)
        .map((line) =>
          this.wholeLine(lines, line, "overlap", "a line with this receive time and content came earlier"),
        ),
    ];
    const sequences = unpack(BATCH_TABLES.sequences, packed.sequences);
    const again = this.exchange
      .follow(sequences, lines, this.total)
      .map((line) =>
        this.wholeLine(lines, line, "repeated_frame", "a frame with this exchange number and content came earlier"),
      );
    const dropped = new Set([...redelivered, ...again].map(({ line }) => line));
    if (dropped.size > 0) dropRowsOf(packed, dropped);
    const repeated = [...this.dropRepeatedTrades(packed, lines), ...this.joinSnapshots(packed, lines)];
    const faulty = source.exclusions.filter(({ line }) => !dropped.has(line));
    const exclusions = [...faulty, ...redelivered, ...again, ...repeated].sort(
      (a, b) => a.line - b.line || a.start - b.start,
    );

    const tables = Object.fromEntries(
      BATCH_TABLE_NAMES.map((name) => [
        name,
        unpack(BATCH_TABLES[name], name === "book" ? this.liveBooks.forChecks(packed.book) : packed[name]),
      ]),
    );
    // Spread into a new object, each batch would have a shape of its own to V8, and every check be compiled again.
    const batch = Object.assign(tables, {
      market: MARKET_TABLES.map((table) => tables[table]),
      packed,
      firstLine: this.total + 1,
      sampleLimit: this.sampleLimit,
      exclusions,
      fieldIssues: source.fieldIssues,
      place: (line: number) => ({ file: this.fileNames[lines.file[line]], line: lines.number[line] }),
      text: source.text,
    }) as unknown as Batch;
    this.pricing?.settle(batch.book, batch.sequences, batch.quotes, batch.trades, this.names.size);
    // Checks see these rows once, as trades, so `batch.liquidations` is without them.
    packed.liquidations = withLiquidationTrades(packed, this.names, this.venue?.traits.liquidationTrades);
    this.tally(batch, source.elements);
    return batch;
  }

  private tally(batch: Batch, elements: readonly number[]): void {
    const { lines } = batch;
    countValues(lines.class, this.classes);
    countValues(lines.type, this.typeLines);
    this.total += lines.length;
    this.excluded += batch.exclusions.length;
    for (const table of MARKET_TABLES) {
      countValues(batch[table].type, this.typeRows);
      this.rows[table] += table === "liquidations" ? batch.packed[table].length : batch[table].length;
    }
    for (const [type, count] of elements.entries()) this.typeElements[type] += count;
  }

  private renumberNames({ names, tables }: SourceBatch): void {
    const ids = this.names.internAll(names);
    for (const { table, column } of NAME_COLUMNS) {
      const array = tables[table].arrays[column];
      if (array) renumber(array as Int32Array, ids);
    }
  }

  private addTimes(table: MarketTable, packed: PackedRows, { ts_recv }: Lines): void {
    const { length, ts_event, line, is_snapshot } = unpack(TIMED, packed);
    const time = this.times[MARKET_TABLES.indexOf(table)](length);
    fillTimes(time, ts_event, line, ts_recv);
    packed.arrays.time = time;
    for (let row = 0; !this.window && row < length; row++) {
      if (is_snapshot[row] !== 1 && time[row] < this.firstLiveTime) this.firstLiveTime = time[row];
    }
  }

  private wholeLine(lines: Lines, line: number, cause: Exclusion["cause"], reason: string): Exclusion {
    lines.class[line] = DUPLICATE;
    const type = this.venue?.messages[lines.type[line]]?.type;
    const elements = Math.max(1, lines.elements[line]);
    return { line, cause, reason, type, elements, start: lines.span_start[line], end: lines.span_end[line] };
  }

  private joinSnapshots(packed: Record<BatchTable, PackedRows>, lines: Lines): Exclusion[] {
    if (!this.joins || packed.book.length === 0) return [];
    const { rows, gone } = this.joins.join(packed.book, unpack(BATCH_TABLES.sequences, packed.sequences));
    packed.book = rows;
    return gone.map(([line, reason]) => this.wholeLine(lines, line, "in_snapshot", reason));
  }

  private redeliveries(again: readonly number[], lines: Lines, { length, arrays }: PackedRows): Exclusion[] {
    const found = new Map<number, Exclusion>();
    for (const line of again) {
      const reason = `a redelivery of recorder message ${lines.recorder_seq[line]}`;
      found.set(line, this.wholeLine(lines, line, "redelivery", reason));
    }
    // A snapshot that is delivered twice is one duplicate, however many trades it replays.
    for (let row = 0; found.size > 0 && row < length; row++) {
      const exclusion = found.get(arrays.line[row]);
      if (exclusion && arrays.is_snapshot?.[row] === 1) exclusion.elements = 1;
    }
    return [...found.values()];
  }

  private dropRepeatedTrades(packed: Record<BatchTable, PackedRows>, lines: Lines): Exclusion[] {
    const trades = unpack(BATCH_TABLES.trades, packed.trades);
    const { instrument, is_snapshot, time, ts_event } = trades;
    const ofTransactions = transactionKeys(trades);
    const [key0, key1, key2] = ofTransactions ?? [trades.key0, trades.key1, trades.key2];
    const marks = ofTransactions ? trades.transaction_hash : trades.trade_id;
    const { start, end } = this.window ?? { start: this.firstLiveTime, end: Number.POSITIVE_INFINITY };
    const { recentTrades } = this;
    this.trades.fetch(instrument, key0, key1);
    const dropped: number[] = [];
    const exclusions: Exclusion[] = [];
    const sentBefore = (line: number): number =>
      MARKET_TABLES.reduce((latest, table) => {
        const { length, arrays } = packed[table];
        return Math.max(latest, arrays.time?.[firstIndex(length, (row) => arrays.line[row] >= line) - 1] || 0);
      }, 0);
    const drop = (row: number, cause: Exclusion["cause"], reason: string): void => {
      const line = trades.line[row];
      const { type, snapshotSpread } = this.venue?.messages[trades.type[row]] ?? {};
      // Where replays are not marked, one of a single trade shows only by its age.
      const isReplay =
        snapshotSpread !== undefined && (lines.ts_recv[line] || sentBefore(line)) - ts_event[row] > LONGEST_LAG;
      lines.class[line] = Math.max(lines.class[line], DUPLICATE);
      dropped.push(row);
      exclusions.push({
        line,
        cause: isReplay ? "in_snapshot" : cause,
        reason,
        type,
        elements: 1,
        start: trades.span_start[row],
        end: trades.span_end[row],
      });
    };
    for (let row = 0; row < trades.length; row++) {
      const replayed = is_snapshot[row] === 1;
      const hasId = marks[row] > textStart(marks, row);
      // The day before lacks a trade that only this snapshot brings back, so it is kept here.
      const isInReach = time[row] >= start || (hasId && recentTrades?.wouldBeKnown(instrument[row], time[row]));
      if (replayed && !(isInReach && time[row] < end)) {
        drop(row, "in_snapshot", "a snapshot replays a trade from outside the window");
      } else if (hasId && recentTrades?.cameBefore(instrument[row], key0[row], key1[row], time[row])) {
        drop(
          row,
          replayed ? "in_snapshot" : "repeated_trade",
          "the day before has a trade with this instrument and id",
        );
      } else if (hasId) {
        const before = this.trades.see(
          instrument[row],
          key0[row],
          key1[row],
          key2[row] ^ contentOf(trades, row, this.hasPagedTrades ? 0 : Math.floor(ts_event[row] / SECOND) || 0),
          replayed ? SEEN_IN_SNAPSHOT : SEEN_LIVE,
        );
        if (before === UNSEEN) recentTrades?.add(instrument[row], key0[row], key1[row], time[row]);
        else if (replayed || before === SEEN_IN_SNAPSHOT)
          drop(row, "in_snapshot", "a snapshot and another line hold the same trade");
        else drop(row, "repeated_trade", "the same trade came earlier");
      }
    }
    packed.trades = withoutRows(BATCH_TABLES.trades, packed.trades, dropped);
    return exclusions;
  }
}

function fillTimes(time: Float64Array, exchange: Float64Array, line: Int32Array, received: Float64Array): void {
  for (let row = 0, { length } = time; row < length; row++)
    time[row] = Number.isNaN(exchange[row]) ? received[line[row]] : exchange[row];
}

/** Counts each value that is not null. */
function countValues(values: Int32Array, counts: Float64Array): void {
  const { length } = values;
  for (let row = 0; row < length; row++) if (values[row] >= 0) counts[values[row]]++;
}

function renumber(array: Int32Array, ids: Int32Array): void {
  for (let row = 0; row < array.length; row++) if (array[row] >= 0) array[row] = ids[array[row]];
}

function dropRowsOf(packed: Record<BatchTable, PackedRows>, lines: ReadonlySet<number>): void {
  const isDropped = new Uint8Array(packed.lines.length);
  for (const line of lines) isDropped[line] = 1;
  for (const table of BATCH_TABLE_NAMES) {
    if (table === "lines") continue;
    const { length, arrays } = packed[table];
    const dropped: number[] = [];
    for (let row = 0; row < length; row++) if (isDropped[arrays.line[row]] === 1) dropped.push(row);
    packed[table] = withoutRows(BATCH_TABLES[table], packed[table], dropped);
  }
}
