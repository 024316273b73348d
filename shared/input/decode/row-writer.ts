import { FACTOR, hashBytes, mix } from "../../base/bytes.js";
import { Cell, type Cells } from "../../model/cell.js";
import type { Growing } from "../../model/columns/builder.js";
import { ASK, BID, CLEAR, SET } from "../../model/tables.js";
import type { Message } from "../../model/venue.js";
import { NO_ROW } from "../../model/venue.js";
import type { BatchBuilder } from "./batch-builder.js";
import { Copier } from "./copier.js";
import { hashOf, SequenceWriter } from "./sequence-writer.js";

const ABSENT = new Cell();
const KEY_FACTORS = [0x85ebca6b | 0, 0xc2b2ae35 | 0];

/**
 * The canonical mapping of one message type, from cells to rows. Any source that can fill the message's cells gets
 * the same rows.
 */
export class RowWriter {
  private readonly cells: Cells;
  private readonly copier: Copier | null = null;
  /** Set for a message that lists levels: the cells of the row in hand, and the message's own. */
  private readonly book: Cells | null = null;
  private readonly adjust: Message["adjust"];
  private readonly shard: Cell;
  private readonly tradeId: { cell: Cell; arrays: Growing<Int32Array>[] } | null = null;
  private readonly sequence: SequenceWriter | null;
  /** An aggregate's trades, as numbers of the type that it sums. `InOrder` takes these rows out again. */
  private readonly covered: SequenceWriter | null = null;
  private readonly series: Cell;

  constructor(
    private readonly out: BatchBuilder,
    message: Message,
    type: number,
    cells: Cells,
  ) {
    this.adjust = message.adjust;
    this.series = cells.series ?? ABSENT;
    if (message.aggregates) {
      const range = { instrument: cells.instrument, first_seq: cells.first_trade, exchange_seq: cells.last_trade };
      this.covered = new SequenceWriter(out, message, type, range);
    }
    this.cells = cells;
    if ("bids" in message.fields || "levels" in message.fields) {
      const { bids, asks, levels, is_snapshot } = cells;
      this.book = {
        action: new Cell(),
        side: new Cell(),
        price: new Cell(),
        size: new Cell(),
        bids,
        asks,
        levels,
        is_snapshot,
      };
    }
    this.shard = cells.shard ?? ABSENT;
    this.sequence = message.sequence ? new SequenceWriter(out, message, type, cells) : null;
    if (!message.table) return;
    const table = out.tables[message.table];
    this.copier = new Copier(table, type, { ...cells, ...this.book }, out.generator);
    if (message.table === "trades") {
      const arrays = ["span_start", "span_end", "key0", "key1", "key2"].map((name) => table.int(name));
      this.tradeId = { cell: cells.trade_id ?? ABSENT, arrays };
    }
  }

  /** Writes the rows of the element whose raw text is from `start` to `end`, or says why there can be none. */
  write(start: number, end: number): string | undefined {
    const { out } = this;
    const fault = this.adjust?.(this.cells);
    if (fault !== undefined && fault !== NO_ROW) return fault;
    if (!this.shard.isAbsent) out.shard = this.shard.value;
    if (this.covered !== null) this.covered.write();
    if (this.sequence !== null) this.sequence.write();
    if (fault !== undefined) {
      out.rowless++;
      return undefined;
    }
    if (this.book !== null) this.writeBook(this.book);
    else this.writeRow();
    if (this.tradeId !== null) this.identifyTrade(this.tradeId.cell, this.tradeId.arrays, start, end);
    return undefined;
  }

  private writeRow(): void {
    const { out, copier } = this;
    if (copier !== null) out.digest = copier.copy(out.line, out.item++, out.digest);
    else if (this.cells.ts_event) out.digest = mix(out.digest, this.cells.ts_event.value | 0, FACTOR);
  }

  private writeBook({ action, side, price, size, bids, asks, levels: both, is_snapshot }: Cells): void {
    if (is_snapshot.value === 1) {
      action.value = CLEAR;
      side.clear();
      price.clear();
      size.clear();
      this.writeRow();
    }
    action.value = SET;
    for (let which = BID; which <= ASK; which++) {
      const levels = which === BID ? (both ?? bids).levels : both ? both.asks : asks.levels;
      if (levels === null) continue;
      side.value = which;
      for (let at = 0, { data } = levels; at < 4 * levels.length; at += 4) {
        price.value = data[at];
        price.low = data[at + 1];
        size.value = data[at + 2];
        size.low = data[at + 3];
        this.writeRow();
      }
    }
  }

  private identifyTrade(id: Cell, arrays: Growing<Int32Array>[], start: number, end: number): void {
    const row = this.out.tables.trades.length - 1;
    arrays[0].data[row] = start;
    arrays[1].data[row] = end;
    if (id.isAbsent) return;
    arrays[2].data[row] = this.series.isAbsent ? id.low : mix(id.low, hashOf(this.series), FACTOR);
    arrays[3].data[row] = hashBytes(id.view, id.start, id.end, KEY_FACTORS[0]);
    arrays[4].data[row] = hashBytes(id.view, id.start, id.end, KEY_FACTORS[1]);
  }
}
