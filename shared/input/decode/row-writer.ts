import { FACTOR, hashBytes, mix } from "../../base/bytes.js";
import { BATCH_TABLE_NAMES, FROM_SNAPSHOT, LIVE, RESTART } from "../../model/batch.js";
import { Cell, type Cells } from "../../model/cell.js";
import type { Growing } from "../../model/columns/builder.js";
import { ASK, BID, CLEAR, SET } from "../../model/tables.js";
import type { Message } from "../../model/venue.js";
import type { BatchBuilder } from "./batch-builder.js";
import { Copier } from "./copier.js";

const ABSENT = new Cell();
const KEY_FACTORS = [0x85ebca6b | 0, 0xc2b2ae35 | 0];

/**
 * The canonical mapping of one message type, from cells to rows. Any source that can fill the message's cells gets
 * the same rows.
 */
export class RowWriter {
  private readonly cells: Cells;
  private readonly copier: Copier | null = null;
  private readonly hasLevels: boolean;
  private readonly shard: Cell;
  private readonly tradeId: { cell: Cell; arrays: Growing<Int32Array>[] } | null = null;
  private readonly sequence: SequenceWriter | null;

  constructor(
    private readonly out: BatchBuilder,
    private readonly message: Message,
    type: number,
    cells: Cells,
  ) {
    this.hasLevels = "bids" in message.fields;
    const level = { action: new Cell(), side: new Cell(), price: new Cell(), size: new Cell() };
    this.cells = this.hasLevels ? { ...cells, ...level } : cells;
    this.shard = cells.shard ?? ABSENT;
    this.sequence = message.sequence ? new SequenceWriter(out, message, type, cells) : null;
    if (!message.table) return;
    const table = out.tables[message.table];
    this.copier = new Copier(table, type, this.cells, out.generator);
    if (message.table === "trades") {
      const arrays = ["span_start", "span_end", "key0", "key1", "key2"].map((name) => table.int(name));
      this.tradeId = { cell: cells.trade_id ?? ABSENT, arrays };
    }
  }

  /** Writes the rows of the element whose raw text is from `start` to `end`, or says why there can be none. */
  write(start: number, end: number): string | undefined {
    const { out, message } = this;
    const fault = message.adjust?.(this.cells);
    if (fault !== undefined) return fault;
    if (!this.shard.isAbsent) out.shard = this.shard.value;
    if (this.sequence !== null) out.digest = mix(out.digest, this.sequence.write(out.line), FACTOR);
    if (this.hasLevels) this.writeBook();
    else this.writeRow();
    if (this.tradeId !== null) this.identifyTrade(this.tradeId.cell, this.tradeId.arrays, start, end);
    return undefined;
  }

  private writeRow(): void {
    const { out, copier } = this;
    if (copier !== null) out.digest = copier.copy(out.line, out.item++, out.digest);
  }

  private writeBook(): void {
    const { action, side, price, size, bids, asks, is_snapshot } = this.cells;
    if (is_snapshot.value === 1) {
      action.value = CLEAR;
      side.clear();
      price.clear();
      size.clear();
      this.writeRow();
    }
    action.value = SET;
    for (let which = BID; which <= ASK; which++) {
      const { levels } = which === BID ? bids : asks;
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
    arrays[2].data[row] = id.low;
    arrays[3].data[row] = hashBytes(id.view, id.start, id.end, KEY_FACTORS[0]);
    arrays[4].data[row] = hashBytes(id.view, id.start, id.end, KEY_FACTORS[1]);
  }
}

class SequenceWriter {
  private readonly scope = { instrument: new Cell(), channel: new Cell(), mode: new Cell() };
  private readonly given: Record<"instrument" | "sid" | "is_snapshot" | "exchange_seq", Cell>;
  private readonly copier: Copier;
  private readonly tableChannel: number;

  constructor(
    out: BatchBuilder,
    private readonly message: Message,
    type: number,
    cells: Cells,
  ) {
    const { instrument = ABSENT, sid = ABSENT, is_snapshot = ABSENT, exchange_seq = ABSENT } = cells;
    this.given = { instrument, sid, is_snapshot, exchange_seq };
    this.copier = new Copier(out.tables.sequences, type, { ...cells, ...this.scope }, out.generator);
    // Below zero, so that it is never a subscription's number.
    this.tableChannel = -1 - BATCH_TABLE_NAMES.indexOf(message.table ?? "lines");
  }

  /** Returns a hash of what it wrote. */
  write(line: number): number {
    const { given, scope, message } = this;
    if (given.exchange_seq.isAbsent) return 0;
    scope.mode.value = LIVE;
    if (given.sid.isAbsent) {
      if (given.instrument.isAbsent) return 0;
      scope.instrument.value = given.instrument.value;
      scope.channel.value = this.tableChannel;
      if (message.sequence === "instrument" && given.is_snapshot.value === 1) {
        scope.mode.value = message.table === "book" ? RESTART : FROM_SNAPSHOT;
      }
    } else {
      scope.instrument.clear();
      scope.channel.value = given.sid.value;
    }
    return this.copier.copy(line, 0, 0);
  }
}
