import { BufferPool } from "../base/buffer-pool.js";
import { release } from "../base/release.js";
import type { Batch } from "../model/batch.js";
import { TableBuilder } from "../model/columns/builder.js";
import { Names } from "../model/columns/names.js";
import { type Part, takePart } from "../model/part.js";
import type { Incident } from "../model/result.js";
import type { ObjectStore } from "../model/store.js";
import { CANONICAL_TABLES, MARKET_TABLES, type MarketTable, TABLE_NAMES, type TableName } from "../model/tables.js";
import type { TaskRunner } from "../model/tasks.js";
import { encodePartTask } from "../parquet/tasks.js";
import { excludedRow } from "./excluded.js";
import type { StagedPart } from "./staged.js";

/** A part is the unit of memory and of parallel work in normalize and promote. */
const PART_ROWS = 2 ** 17;
const PART_TEXT_BYTES = 2 ** 25;
/** How many parts are encoded and written while the next ones fill. */
const PARTS_UNDER_WAY = 2;

const buffers = new BufferPool(2 * PART_TEXT_BYTES);

/** Gathers the judged rows into parts, and stages them. What is promoted is thus what was judged, decoded once. */
export class PartWriter {
  private readonly tables = Object.fromEntries(
    TABLE_NAMES.map((table) => [table, { rows: new TableBuilder(CANONICAL_TABLES[table]), parts: 0, textBytes: 0 }]),
  );
  private readonly staged: StagedPart[] = [];
  private names = new Names();
  private readonly underWay: Promise<void>[] = [];

  constructor(
    private readonly store: Pick<ObjectStore, "write">,
    private readonly folder: string,
    private readonly workers: TaskRunner,
    private readonly partRows = PART_ROWS,
  ) {}

  async add(batch: Batch, names: Names): Promise<void> {
    this.names = names;
    for (const table of MARKET_TABLES) {
      const { rows } = this.tables[table];
      for (let from = 0, to = 0; from < batch[table].length; from = to) {
        to = Math.min(batch[table].length, from + this.partRows - rows.length);
        appendRows(rows, batch, table, from, to);
        if (rows.length === this.partRows) await this.flush(table);
      }
    }
    for (const exclusion of batch.exclusions) {
      if (this.addRecord("excluded", excludedRow(batch, exclusion))) await this.flush("excluded");
    }
  }

  /** Every table gets a part, if only an empty one, so that its glob always has a schema to give. */
  async finish(incidents: readonly Incident[]): Promise<StagedPart[]> {
    for (const incident of incidents) if (this.addRecord("incidents", incident)) await this.flush("incidents");
    for (const table of TABLE_NAMES) {
      if (this.tables[table].rows.length > 0 || this.tables[table].parts === 0) await this.flush(table);
      this.tables[table].rows.buffers().forEach(release);
    }
    await Promise.all(this.underWay);
    return this.staged.sort((a, b) => TABLE_NAMES.indexOf(a.table) - TABLE_NAMES.indexOf(b.table) || a.index - b.index);
  }

  /** Resolves when nothing more will be written, whatever became of it. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }

  /** Returns whether the part is full. */
  private addRecord(table: TableName, record: Readonly<Record<string, string | number | null>>): boolean {
    const open = this.tables[table];
    const row = open.rows.add(1);
    for (const [column, value] of Object.entries(record)) {
      if (typeof value === "number") open.rows.float(column).data[row] = value;
      if (typeof value !== "string") continue;
      const { ends, heap } = open.rows.text(column);
      ends.data[row] = heap.append(Buffer.from(value));
      open.textBytes += value.length;
    }
    return open.rows.length === this.partRows || open.textBytes >= PART_TEXT_BYTES;
  }

  private async flush(table: TableName): Promise<void> {
    const open = this.tables[table];
    if (this.underWay.length === PARTS_UNDER_WAY) await this.underWay.shift();
    const pooled = buffers.take();
    const staging = this.stage(takePart(table, open.rows.peek(), this.names, pooled.buffer), open.parts++, pooled);
    // It is awaited in its turn.
    staging.catch(() => {});
    this.underWay.push(staging);
    open.rows.clear();
    open.textBytes = 0;
  }

  private async stage(part: Part, index: number, pooled: Buffer): Promise<void> {
    const { bytes, crc32, digest } = await this.workers.run(encodePartTask, part);
    buffers.give(pooled);
    const { table, rows } = part;
    const object = await this.store.write(`${this.folder}/${table}-${index}.columns`, bytes, null);
    release(bytes.buffer);
    this.staged.push({ table, index, rows: rows.length, object, crc32, digest });
  }
}

function appendRows(target: TableBuilder, batch: Batch, table: MarketTable, from: number, to: number): void {
  const first = target.length;
  target.append(batch.packed[table], from, to);
  const [received, seq, position] = ["ts_recv", "recorder_seq", "source_line"].map(
    (column) => target.float(column).data,
  );
  const { ts_recv, recorder_seq } = batch.lines;
  const { line } = batch[table];
  for (let row = from, out = first; row < to; row++, out++) {
    received[out] = ts_recv[line[row]];
    seq[out] = recorder_seq[line[row]];
    position[out] = batch.firstLine + line[row];
  }
}
