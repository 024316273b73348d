import { BufferPool } from "../../../../base/buffer-pool.js";
import { release } from "../../../../base/release.js";
import { BATCH_TABLES, type DecodedBatch } from "../../../../model/batch.js";
import { unpack } from "../../../../model/columns/rows.js";
import { RowTexts } from "../../../../parquet/read/row-text.js";
import type { DecodedRun, RunRequest } from "./decode-run.js";

export const runOutputs = new BufferPool(2 ** 25);

/** A decoded run whose rows the merge is taking. It is flat and of one shape, since the merge reads it for each row. */
export class RowRun {
  readonly batch: DecodedBatch;
  readonly length: number;
  readonly type: number;
  /** How many of the file's rows come before these. */
  readonly firstRow: number;
  readonly texts: RowTexts;
  private readonly output: Buffer;
  /** Its columns, if they did not fit in `output`. The runs of a row group share its stored bytes, so the last one frees them. */
  private readonly buffers: ArrayBufferLike[];

  /** What each row gives to its line. */
  readonly class: Int32Array;
  readonly shard: Int32Array;
  readonly digest: Int32Array;
  readonly ts_recv: Float64Array;
  readonly recorder_seq: Float64Array;

  /** See `StoredStamps`. */
  readonly seq: Float64Array;
  readonly received: Float64Array;
  readonly time: Float64Array;
  readonly isShared: boolean;

  /** How many rows have been taken, and the place of each among the rows of its batch. */
  taken = 0;
  readonly placed: Int32Array;

  /** `file` is an index into the recording's files. */
  constructor(
    { batch, stamps }: DecodedRun,
    request: RunRequest,
    readonly file: number,
  ) {
    const rows = unpack(BATCH_TABLES.lines, batch.tables.lines);
    this.batch = batch;
    this.length = rows.length;
    this.type = rows.type[0];
    this.firstRow = request.firstRow;
    this.texts = new RowTexts(request);
    this.class = rows.class;
    this.shard = rows.shard;
    this.digest = rows.digest;
    this.ts_recv = rows.ts_recv;
    this.recorder_seq = rows.recorder_seq;
    this.seq = stamps.seq;
    this.received = stamps.received;
    this.time = stamps.time ?? stamps.received;
    this.isShared = stamps.isShared;
    // The rows' own spans are of no further use.
    this.placed = rows.span_start;
    this.output = Buffer.from(request.output);
    const own = rows.class.buffer instanceof ArrayBuffer ? [rows.class.buffer] : [];
    this.buffers = [...own, ...(request.endsGroup ? [request.bytes.buffer] : [])];
  }

  /** No batch that has its rows can be read afterwards. */
  free(): void {
    this.buffers.forEach(release);
    runOutputs.give(this.output);
  }
}
