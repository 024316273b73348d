import type { FieldIssue } from "../../../../model/batch.js";
import { Cell, type Cells } from "../../../../model/cell.js";
import { type RecorderSchema, STAMP_COLUMNS } from "../../../../model/converted.js";
import { Read } from "../../../../model/fields.js";
import type { Venue } from "../../../../model/venue.js";
import type { Chunk } from "../../../../parquet/read/chunk.js";
import type { Footer } from "../../../../parquet/read/footer.js";
import { CHUNK_ROWS } from "../../../../parquet/read/rows.js";
import { BatchBuilder } from "../../../decode/batch-builder.js";
import { RowWriter } from "../../../decode/row-writer.js";
import { keepText, Outcome, setText } from "../../../decode/values.js";
import { type BoundField, bindColumns } from "./binding.js";
import { cellFiller } from "./cell-filler.js";
import { ColumnReader } from "./column-reader.js";
import { LevelReader } from "./level-reader.js";

/** One column on its way to one cell. */
interface Step {
  bound: BoundField;
  reader: ColumnReader;
  cell: Cell;
  missing: FieldIssue;
  mistyped: FieldIssue;
}

/**
 * Turns the rows of files that have one schema and the same columns into batches, through the message's own cells and
 * mapping. Each row is a line here: the merge joins the rows of one message.
 */
export class RowDecoder {
  readonly out: BatchBuilder;
  private readonly type: number;
  private readonly cells: Cells = {};
  private readonly writer: RowWriter;
  private readonly fillCells: (row: number) => void;
  private readonly steps: Step[];
  /** The steps that have a column, and those of them that need more than their two numbers. */
  private readonly present: Step[];
  private readonly texts: Step[];
  private readonly jsons: Step[];
  private readonly sides: (Step & { levels: LevelReader })[];
  private readonly oneOf: { steps: Step[]; missing: FieldIssue } | undefined;
  /** Marks the rows of a chunk that may have a fault. */
  private readonly doubtful = new Uint8Array(CHUNK_ROWS);

  constructor(
    venue: Venue,
    private readonly schema: RecorderSchema,
    file: Pick<Footer, "columns" | "version">,
  ) {
    const out = new BatchBuilder(venue);
    this.out = out;
    this.type = venue.messages.findIndex(({ type }) => type === schema.type);
    const message = venue.messages[this.type];
    for (const [field, { fallback }] of Object.entries(message.fields)) {
      this.cells[field] = new Cell();
      if (fallback !== undefined) Object.assign(this.cells[field], { value: fallback, low: 0 });
    }
    this.steps = bindColumns(schema, file).fields.map((bound) => {
      const { source } = bound.column;
      const reader = new ColumnReader(source, file.columns[bound.index], out.names);
      reader.value.fill(Number.NaN);
      const issue = (problem: FieldIssue["problem"]): FieldIssue =>
        out.issues.describe(schema.type, source.path, problem);
      const cell = this.cells[bound.field] ?? new Cell();
      return { bound, reader, cell, missing: issue("missing"), mistyped: issue("mistyped") };
    });
    this.present = this.steps.filter(({ bound }) => bound.index >= 0);
    const reading = (read: Read): Step[] => this.present.filter(({ bound }) => bound.column.source.read === read);
    this.texts = reading(Read.Text);
    this.jsons = reading(Read.Json);
    this.sides = reading(Read.Levels).map((step) => ({
      ...step,
      levels: new LevelReader(out, schema.type, step.bound.column.source),
    }));
    const needed = this.steps.filter(({ bound }) => message.needsOneOf?.includes(bound.field));
    const names = needed.map(({ missing }) => missing.field).join(" or ");
    this.oneOf =
      needed.length > 0 ? { steps: needed, missing: out.issues.describe(schema.type, names, "missing") } : undefined;
    this.fillCells = cellFiller(
      this.present.filter(({ bound }) => bound.field in this.cells),
      this.texts,
      out.generator,
    );
    this.writer = new RowWriter(out, message, this.type, this.cells);
  }

  /** What the last chunk holds for a field or a stamp. */
  valuesOf(field: string): Float64Array | undefined {
    return this.steps.find(({ bound }) => bound.field === field)?.reader.value;
  }

  add(chunk: Chunk): void {
    const { out, present, texts, type, doubtful, fillCells } = this;
    const length = chunk.rows;
    for (const { bound, reader } of present) reader.load(chunk.column(bound.index));
    this.markDoubtful(length);
    const received = this.valuesOf("ts_recv") as Float64Array;
    const seq = this.valuesOf("recorder_seq") as Float64Array;
    const hasJson = this.jsons.length + this.sides.length > 0;
    for (const { reader, cell } of texts) cell.view = reader.view;

    for (let row = 0; row < length; row++) {
      fillCells(row);
      const { line } = out;
      out.count(type, 1);
      out.receivedAt = received[row];
      out.recorderSeq = seq[row];
      let fault = doubtful[row] === 1 ? this.faultOf(row) : undefined;
      if (hasJson) fault ??= this.readJson(row);
      fault ??= this.writer.write(line, line + 1);
      if (fault !== undefined) out.exclude("invalid", fault, this.schema.type, line, line + 1);
      out.endLine(line, line + 1);
    }
  }

  private markDoubtful(length: number): void {
    const { doubtful, steps, oneOf } = this;
    doubtful.fill(Number(steps.some(({ bound }) => bound.mistyped)));
    for (const step of steps) {
      const { value, hasFaults, hasNulls } = step.reader;
      if (!hasFaults && !(hasNulls && (step.bound.required || step === oneOf?.steps[0]))) continue;
      for (let row = 0; row < length; row++) if (Number.isNaN(value[row])) doubtful[row] = 1;
    }
  }

  /** Notes each field that is not as declared, and returns the first reason not to keep the row. */
  private faultOf(row: number): string | undefined {
    const { out, oneOf } = this;
    let fault: string | undefined;
    for (const { bound, reader, missing, mistyped } of this.steps) {
      const outcome = bound.mistyped ? Outcome.Mistyped : reader.outcome[row];
      if (outcome === Outcome.Inexact) fault ??= `${missing.field} cannot be stored exactly`;
      else if (outcome === Outcome.Mistyped) fault = this.note(mistyped, fault);
      else if (bound.required && Number.isNaN(reader.value[row])) {
        // A row without its stamps is whole, as a raw line is.
        if (bound.field in STAMP_COLUMNS) out.issues.note(missing, out.line);
        else fault = this.note(missing, fault);
      }
    }
    if (fault !== undefined || !oneOf) return fault;
    for (const { cell } of oneOf.steps) if (!cell.isAbsent) return undefined;
    return this.note(oneOf.missing, fault);
  }

  private note(issue: FieldIssue, earlier: string | undefined): string {
    this.out.issues.note(issue, this.out.line);
    return earlier ?? `${issue.field} is ${issue.problem}`;
  }

  private readJson(row: number): string | undefined {
    for (const { reader, cell, missing } of this.jsons) {
      if (cell.isAbsent) continue;
      const text = reader.bytes.toString("utf8", reader.offsets[row], reader.offsets[row + 1]);
      setText(cell, `{"${missing.field}":${isJson(text) ? text : JSON.stringify(text)}}`);
      keepText(cell);
    }
    for (const { reader, cell, levels } of this.sides) {
      cell.levels = null;
      if (cell.isAbsent) continue;
      const fault = levels.read(reader.bytes, reader.offsets[row], reader.offsets[row + 1], cell);
      if (fault !== undefined) return fault;
    }
    return undefined;
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
