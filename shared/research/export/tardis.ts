import { appendFileSync, writeFileSync } from "node:fs";
import { bufferOf } from "../../base/bytes.js";
import { textStart } from "../../model/columns/rows.js";
import { ASK, BID, BOOK_SIDES, CANONICAL_TABLES } from "../../model/tables.js";
import { LEVEL_PRICE, LEVEL_SIZE, LEVEL_WIDTH, sameDecimal } from "../books.js";
import type { TradeRows } from "../replay.js";
import { EVENT, LOCAL, Replay, STAMP_WIDTH } from "../replay.js";
import type { Pending } from "./buffers.js";
import {
  csvText,
  endRow,
  fixedText,
  MOST_NUMBER_BYTES,
  mostTextBytes,
  putDecimal,
  putFixed,
  putText,
  putTime,
} from "./csv.js";
import { DeflateStream } from "./deflate.js";
import type { DayWriter, Draft, Job } from "./format.js";
import type { TardisType } from "./types.js";

/** Tardis's CSV: a gzip file for each type, day and instrument. */

/** Tardis's name for a feed, where it is not ours. nautilus_trader knows no other. */
const EXCHANGES = new Map([["kraken-futures", "cryptofacilities"]]);

/** With no name and no time in it, the same rows give the same bytes. */
const GZIP_HEADER = Buffer.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 255);

/** How many levels of each side a row has. */
const DEPTHS: Partial<Record<TardisType, number>> = { quotes: 1, book_snapshot_5: 5, book_snapshot_25: 25 };

function columnsOf(type: TardisType): string {
  if (type === "trades") return "id,side,price,amount";
  if (type === "incremental_book_L2") return "is_snapshot,side,price,amount";
  if (type === "quotes") return "ask_amount,ask_price,bid_price,bid_amount";
  const level = (n: number): string => `asks[${n}].price,asks[${n}].amount,bids[${n}].price,bids[${n}].amount`;
  return Array.from({ length: DEPTHS[type] ?? 0 }, (_, n) => level(n)).join(",");
}

/** By a trade's side, plus 1. */
const TAKERS = ["unknown", ...CANONICAL_TABLES.trades.side].map((side) => fixedText(`,${side}`));
/** By a level's side, plus 2 in a snapshot. */
const LEVEL_KINDS = [false, true].flatMap((is) => BOOK_SIDES.map((side) => fixedText(`,${is},${side}`)));

class CsvFile {
  readonly out: Pending;
  /** The levels of the last row: the bids and then the asks, with NaN where there was none. */
  readonly shown: Float64Array;
  private readonly draft: Draft;
  private readonly stream: DeflateStream;
  private readonly names: DataView;
  /** The last row's exchange time and local time. */
  private readonly times = new Float64Array(2).fill(Number.NEGATIVE_INFINITY);

  constructor(job: Job, type: TardisType, instrument: string) {
    const { feed, date } = job.day;
    this.draft = job.create(`${feed}_${type}_${date}`, instrument, ".csv.gz");
    writeFileSync(this.draft.path, GZIP_HEADER);
    this.stream = new DeflateStream(this.draft.path, job.compressor);
    this.out = job.buffers.open((bytes) => this.stream.write(bytes));
    this.names = fixedText(`${csvText(EXCHANGES.get(feed) ?? feed)},${csvText(instrument)}`);
    this.shown = new Float64Array(2 * LEVEL_WIDTH * (DEPTHS[type] ?? 0)).fill(Number.NaN);
    const header = fixedText(`exchange,symbol,timestamp,local_timestamp,${columnsOf(type)}\n`);
    this.out.reserve(header.byteLength);
    putFixed(this.out, header);
  }

  /** Writes the first four cells, and leaves room for `more` bytes. */
  startRow(stamps: Float64Array, id: number, more: number): void {
    const { out, times } = this;
    const at = STAMP_WIDTH * id;
    times[0] = Number.isNaN(stamps[at + EVENT]) ? stamps[at + LOCAL] : stamps[at + EVENT];
    // Readers sort by this, and a book's rows must stay in their order.
    times[1] = Math.max(times[1], stamps[at + LOCAL]);
    out.reserve(this.names.byteLength + 2 * MOST_NUMBER_BYTES + more);
    putFixed(out, this.names);
    putTime(out, times, 0);
    putTime(out, times, 1);
    this.draft.rows++;
  }

  async end(): Promise<void> {
    await this.stream.end();
    const trailer = Uint32Array.of(this.stream.crc, this.stream.size);
    appendFileSync(this.draft.path, bufferOf(trailer));
  }
}

/** One type's files, by instrument. A file is made with its first row. */
class CsvFiles {
  readonly depth: number;
  readonly files: (CsvFile | undefined)[] = [];

  constructor(
    private readonly job: Job,
    private readonly type: TardisType,
  ) {
    this.depth = DEPTHS[type] ?? 0;
  }

  of(id: number, { names }: Replay): CsvFile {
    while (this.files.length <= id) this.files.push(undefined);
    this.files[id] ??= new CsvFile(this.job, this.type, names.text(id));
    return this.files[id];
  }
}

const putLevel = (out: Pending, levels: Float64Array, at: number): void => putDecimal(out, levels, at, levels, at + 1);

export class TardisWriter implements DayWriter {
  readonly replay: Replay;
  private readonly all: CsvFiles[];
  private readonly levels = new Float64Array(2 * LEVEL_WIDTH * Math.max(...Object.values(DEPTHS)));

  constructor(job: Job, types: readonly TardisType[]) {
    this.all = types.map((type) => new CsvFiles(job, type));
    const [trades, changes] = [this.all[types.indexOf("trades")], this.all[types.indexOf("incremental_book_L2")]];
    const tops = this.all.filter(({ depth }) => depth > 0);
    const book = (id: number): void => {
      for (const files of tops) this.top(files, id);
    };
    this.replay = new Replay(job.day, {
      trade: trades && ((id, rows, row) => this.trade(trades.of(id, this.replay), id, rows, row)),
      level:
        changes && ((id, side, level, is) => this.level(changes.of(id, this.replay), id, is ? side + 2 : side, level)),
      book: tops.length > 0 ? book : undefined,
    });
  }

  async finish(): Promise<object> {
    for (const file of this.all.flatMap(({ files }) => files)) await file?.end();
    return {};
  }

  private trade(file: CsvFile, id: number, rows: TradeRows, row: number): void {
    const { out } = file;
    const start = textStart(rows.trade_id, row);
    file.startRow(this.replay.stamps, id, mostTextBytes(rows.trade_id[row] - start) + 3 * MOST_NUMBER_BYTES);
    putText(out, rows.trade_id_bytes, start, rows.trade_id[row]);
    putFixed(out, TAKERS[rows.side[row] + 1]);
    putDecimal(out, rows.price, row, rows.price_low, row);
    putDecimal(out, rows.size, row, rows.size_low, row);
    endRow(out);
  }

  private level(file: CsvFile, id: number, kind: number, level: Float64Array): void {
    const { out } = file;
    file.startRow(this.replay.stamps, id, 3 * MOST_NUMBER_BYTES);
    putFixed(out, LEVEL_KINDS[kind]);
    putLevel(out, level, LEVEL_PRICE);
    putLevel(out, level, LEVEL_SIZE);
    endRow(out);
  }

  /** Writes a row if the best levels are not those of the last one. */
  private top(files: CsvFiles, id: number): void {
    const { levels, replay } = this;
    const file = files.of(id, replay);
    const { out, shown } = file;
    const asks = LEVEL_WIDTH * files.depth;
    for (let side = BID; side <= ASK; side++) {
      const found = replay.books.best(id, side, files.depth, levels, side * asks);
      for (let at = LEVEL_WIDTH * found; at < asks; at++) levels[side * asks + at] = Number.NaN;
    }
    let isSame = true;
    for (let at = 0; at < shown.length; at += 2) {
      isSame &&= Number.isNaN(shown[at])
        ? Number.isNaN(levels[at])
        : sameDecimal(shown[at], shown[at + 1], levels[at], levels[at + 1]);
      shown[at] = levels[at];
      shown[at + 1] = levels[at + 1];
    }
    if (isSame) return;
    file.startRow(replay.stamps, id, 4 * files.depth * MOST_NUMBER_BYTES + 1);
    // Quotes alone have the ask's amount before its price.
    const first = files.depth === 1 ? LEVEL_SIZE : LEVEL_PRICE;
    for (let at = 0; at < asks; at += LEVEL_WIDTH) {
      putLevel(out, shown, asks + at + first);
      putLevel(out, shown, asks + at + LEVEL_PRICE + LEVEL_SIZE - first);
      putLevel(out, shown, at + LEVEL_PRICE);
      putLevel(out, shown, at + LEVEL_SIZE);
    }
    endRow(out);
  }
}
