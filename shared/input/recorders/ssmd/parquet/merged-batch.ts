import { BATCH_TABLE_NAMES, type BatchTable, type SourceBatch } from "../../../../model/batch.js";
import { Names } from "../../../../model/columns/names.js";
import type { PackedRows } from "../../../../model/columns/rows.js";
import { interleave } from "../../../lines/interleave.js";
import type { RowRun } from "./open-run.js";
import { RunSlicer } from "./run-slicer.js";

export const BATCH_LINES = 2 ** 14;
/** Far more than any message has. It bounds a batch when a file gives every row one number. */
export const MOST_LINE_ROWS = 2 ** 16;
const CAPACITY = BATCH_LINES + MOST_LINE_ROWS;

/** Collects rows of several runs, in order, into one batch. Its memory is used again for the next. */
export class MergedBatch {
  lines = 0;
  /** Rows are numbered as they are taken, and a line's span is a range of these numbers. */
  rows = 0;
  private readonly arrays = {
    file: new Int32Array(BATCH_LINES),
    number: new Float64Array(BATCH_LINES),
    class: new Int32Array(BATCH_LINES),
    type: new Int32Array(BATCH_LINES),
    elements: new Int32Array(BATCH_LINES),
    ts_recv: new Float64Array(BATCH_LINES),
    recorder_seq: new Float64Array(BATCH_LINES),
    shard: new Int32Array(BATCH_LINES),
    digest: new Int32Array(BATCH_LINES),
    span_start: new Int32Array(BATCH_LINES),
    span_end: new Int32Array(BATCH_LINES),
  };
  private readonly lineOf = new Int32Array(CAPACITY);
  /** The runs that still have rows, or that gave some to this batch. */
  private slicers: RunSlicer[] = [];
  private readonly names = new Names();

  constructor(private readonly types: number) {}

  get lineRows(): number {
    return this.lines > 0 ? this.arrays.elements[this.lines - 1] : 0;
  }

  get lineDigest(): number {
    return this.arrays.digest[this.lines - 1];
  }

  /** Starts a line with this row. */
  open(run: RowRun, row: number): void {
    const { arrays } = this;
    const line = this.lines++;
    arrays.file[line] = run.file;
    arrays.number[line] = run.firstRow + row + 1;
    arrays.class[line] = run.class[row];
    arrays.type[line] = run.type;
    arrays.elements[line] = 1;
    arrays.ts_recv[line] = run.ts_recv[row];
    arrays.recorder_seq[line] = run.recorder_seq[row];
    arrays.shard[line] = run.shard[row];
    arrays.digest[line] = run.digest[row];
    arrays.span_start[line] = this.rows;
    this.place(run, row, line);
  }

  /** Adds this row to the last line. Digests add up, so a message has the same one wherever its file was cut in runs. */
  join(run: RowRun, row: number): void {
    const { arrays } = this;
    const line = this.lines - 1;
    arrays.class[line] = Math.max(arrays.class[line], run.class[row]);
    arrays.elements[line]++;
    arrays.digest[line] += run.digest[row];
    this.place(run, row, line);
  }

  private place(run: RowRun, row: number, line: number): void {
    if (row === 0) this.slicers.push(new RunSlicer(run));
    run.placed[row] = this.rows;
    run.taken = row + 1;
    this.lineOf[this.rows++] = line;
    this.arrays.span_end[line] = this.rows;
  }

  /** To be called once the batch that was taken is done with. */
  freeSpentRuns(): void {
    for (const { run, isSpent } of this.slicers) if (isSpent) run.free();
    this.slicers = this.slicers.filter(({ isSpent }) => !isSpent);
  }

  take(): SourceBatch {
    const { lines, names } = this;
    const target = { names, lineOf: this.lineOf, items: new Int32Array(lines) };
    const slices = this.slicers.flatMap((slicer) => slicer.slice(target) ?? []);
    const elements = Array.from({ length: this.types }, () => 0);
    for (const { type, rows } of slices) elements[type] += rows;
    const tableOf = (table: BatchTable): PackedRows =>
      table === "lines"
        ? {
            length: lines,
            arrays: Object.fromEntries(
              Object.entries(this.arrays).map(([name, array]) => [name, array.subarray(0, lines)]),
            ),
          }
        : interleave(
            table,
            slices.map(({ tables }) => tables[table]),
            lines,
          );
    const rowText = (at: number): string | undefined => slices.map((slice) => slice.text(at)).find(Boolean);
    const batch: SourceBatch = {
      tables: Object.fromEntries(BATCH_TABLE_NAMES.map((table) => [table, tableOf(table)])) as SourceBatch["tables"],
      names: names.pack(),
      elements,
      exclusions: slices.flatMap(({ exclusions }) => exclusions),
      fieldIssues: slices.flatMap(({ fieldIssues }) => fieldIssues),
      text(start, end) {
        const texts = Array.from({ length: end - start }, (_, n) => rowText(start + n));
        return texts.length === 1 ? `${texts}` : `[${texts}]`;
      },
    };
    this.lines = 0;
    this.rows = 0;
    names.clear();
    return batch;
  }
}
