import { DATA, type SourceBatch } from "../../../../model/batch.js";
import type { Cursor } from "./cursor.js";
import { BATCH_LINES, MergedBatch, MOST_LINE_ROWS } from "./merged-batch.js";
import type { RowRun } from "./open-run.js";
import { RecordedOrder } from "./order.js";

/** Takes rows from all cursors in recorded order, and joins those of one message into a line. */
export class Merge {
  private readonly order = new RecordedOrder();
  private readonly batch: MergedBatch;
  /** A batch ends soon after a run does, so that it holds on to few runs. */
  private isFull = false;
  /** The open line: where its last row was from, its stored stamps, and its first row's digest. */
  private cursor: Cursor | undefined;
  private seq = Number.NaN;
  private received = Number.NaN;
  private firstDigest = 0;

  constructor(
    private cursors: readonly Cursor[],
    types: number,
  ) {
    this.batch = new MergedBatch(types);
  }

  async *batches(): AsyncGenerator<SourceBatch> {
    for (const cursor of this.cursors) await cursor.nextRun();
    for (;;) {
      this.cursors = this.cursors.filter(({ run }) => run !== undefined);
      if (this.cursors.length === 0) break;
      const spent = this.fill();
      if (spent) await spent.nextRun();
      else yield* this.handOver();
      this.isFull = spent !== undefined;
    }
    if (this.batch.lines > 0) yield* this.handOver();
  }

  private *handOver(): Generator<SourceBatch> {
    yield this.batch.take();
    this.batch.freeSpentRuns();
  }

  /** Adds rows until the batch is full, or until a cursor needs its next run: then it returns that cursor. */
  private fill(): Cursor | undefined {
    const { order, batch, cursors } = this;
    for (;;) {
      const cursor = order.next(cursors);
      const { row } = cursor;
      const run = cursor.run as RowRun;
      const seq = run.seq[row];
      const received = run.received[row];
      if (seq === this.seq && received === this.received && this.joins(cursor, run, row)) {
        batch.join(run, row);
      } else {
        if (this.isFull || batch.rows >= BATCH_LINES) return undefined;
        batch.open(run, row);
        this.seq = seq;
        this.received = received;
        this.firstDigest = run.digest[row];
      }
      this.cursor = cursor;
      order.took(run.recorder_seq[row]);
      if (++cursor.row === run.length) return cursor;
    }
  }

  /** Whether a row that has the open line's stamps belongs to it. */
  private joins(cursor: Cursor, run: RowRun, row: number): boolean {
    const size = this.batch.lineRows;
    if (size === 0 || size === MOST_LINE_ROWS) return false;
    // Invented numbers can be the same in two files by chance.
    if (cursor !== this.cursor) return !Number.isNaN(run.recorder_seq[row]);
    return run.digest[row] !== this.firstDigest || run.class[row] !== DATA || !this.repeats(run, row, size);
  }

  /** A redelivery can have the very same stamps, since the recorder reads its clock once for many messages. */
  private repeats(run: RowRun, from: number, size: number): boolean {
    const end = from + size;
    if (end > run.length) return true;
    let digest = 0;
    for (let row = from; row < end; row++) digest = (digest + run.digest[row]) | 0;
    const goesOn = run.seq[end] === this.seq && run.digest[end] !== this.firstDigest;
    return digest === this.batch.lineDigest && !goesOn;
  }
}
