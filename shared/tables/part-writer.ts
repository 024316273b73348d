import { BufferPool } from "../base/buffer-pool.js";
import type { InstrumentRow } from "../judge/facts/instruments.js";
import type { Names } from "../model/columns/names.js";
import type { PackedRows } from "../model/columns/rows.js";
import { type Part, takePart } from "../model/part.js";
import type { Incident } from "../model/result.js";
import type { ObjectStore } from "../model/store.js";
import { TABLE_NAMES, type TableName } from "../model/tables.js";
import type { TaskRunner } from "../model/tasks.js";
import { encodePartTask } from "../parquet/tasks.js";
import { Gatherer, PART_TEXT_BYTES } from "./gatherer.js";
import type { StagedPart } from "./staged.js";

/** A part is the unit of memory and of parallel work in normalize and promote. */
const PART_ROWS = 100_000;
/** How many parts are encoded and written while the next ones fill. */
const PARTS_UNDER_WAY = 2;

const buffers = new BufferPool(2 * PART_TEXT_BYTES);

/** Stages the judged rows, in parts. What is promoted is thus what was judged, decoded once. */
export class PartWriter extends Gatherer {
  private staged: StagedPart[] = [];
  private readonly underWay: Promise<void>[] = [];
  /** Numbers the staged files. It goes on through a restart, so that no name is written twice. */
  private readonly written = new Map<TableName, number>();

  constructor(
    private readonly store: Pick<ObjectStore, "write">,
    private readonly folder: string,
    private readonly workers: TaskRunner,
    partRows = PART_ROWS,
  ) {
    super(partRows);
  }

  async finish(incidents: readonly Incident[], instruments: readonly InstrumentRow[]): Promise<StagedPart[]> {
    await this.addRecords("instruments", instruments);
    await this.addRecords("incidents", incidents);
    await this.flushAll();
    await Promise.all(this.underWay);
    return this.staged.sort((a, b) => TABLE_NAMES.indexOf(a.table) - TABLE_NAMES.indexOf(b.table) || a.index - b.index);
  }

  /** Resolves when nothing more will be written, whatever became of it. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }

  override async restart(): Promise<void> {
    await Promise.all(this.underWay);
    this.staged = [];
    await super.restart();
  }

  protected async take(table: TableName, rows: PackedRows, names: Names, index: number): Promise<void> {
    if (this.underWay.length === PARTS_UNDER_WAY) await this.underWay.shift();
    const pooled = buffers.take();
    const number = this.written.get(table) ?? 0;
    this.written.set(table, number + 1);
    const name = `${this.folder}/${table}-${number}.columns`;
    const staging = this.stage(takePart(table, rows, names, pooled.buffer), index, name, pooled);
    // It is awaited in its turn.
    staging.catch(() => {});
    this.underWay.push(staging);
  }

  private async stage(part: Part, index: number, name: string, pooled: Buffer): Promise<void> {
    const { bytes, crc32, digest } = await this.workers.run(encodePartTask, part);
    buffers.give(pooled);
    const { table, rows } = part;
    const object = await this.store.write(name, bytes, null);
    this.staged.push({ table, index, rows: rows.length, object, crc32, digest });
  }
}
