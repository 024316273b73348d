import { bufferOf } from "../../../base/bytes.js";
import type { DecodedBatch, RowsOf } from "../../../model/batch.js";
import { BATCH_TABLE_NAMES, BATCH_TABLES, DATA, INVALID, OTHER } from "../../../model/batch.js";
import { TableBuilder, withoutRows } from "../../../model/columns/builder.js";
import type { Columns, PackedRows } from "../../../model/columns/rows.js";
import { textStart, unpack } from "../../../model/columns/rows.js";
import type { Venue } from "../../../model/venue.js";
import { BatchBuilder } from "../batch-builder.js";
import { MapWriter } from "../map-writer.js";

/** A recorder delivers again only what it has sent lately. */
const RECENT_LINES = 10_000;

/** Both tables' rows, in the order of their lines. */
function byLine(columns: Columns, a: PackedRows, b: PackedRows): PackedRows {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const merged = new TableBuilder(columns);
  const [first, second] = [
    { rows: a, at: 0 },
    { rows: b, at: 0 },
  ];
  for (let [taken, other] = [first, second]; merged.length < a.length + b.length; [taken, other] = [other, taken]) {
    const from = taken.at;
    const limit = other.rows.arrays.line[other.at] ?? Number.POSITIVE_INFINITY;
    while (taken.rows.arrays.line[taken.at] <= limit) taken.at++;
    if (taken.at > from) merged.append(taken.rows, from, taken.at);
  }
  return merged.peek();
}

/** Runs the maps that keep state on the frames that the decoders left for them, and puts their rows in the batch. */
export class StatefulMaps {
  private readonly out: BatchBuilder;
  private readonly writers: (MapWriter | undefined)[];
  /** Digests by recorder number. */
  private readonly recent = new Map<number, number>();

  constructor(
    private readonly venue: Venue,
    state: object,
  ) {
    this.out = new BatchBuilder(venue);
    this.writers = venue.messages.map((message, type) =>
      message.keepsState ? new MapWriter(this.out, message, type, state) : undefined,
    );
  }

  apply(batch: DecodedBatch): void {
    const { out } = this;
    const { tables } = batch;
    const frames = unpack(BATCH_TABLES.lifecycle, tables.lifecycle);
    const lines = unpack(BATCH_TABLES.lines, tables.lines);
    const taken: number[] = [];
    let isRepeat = false;
    out.names.internAll(batch.names);
    out.line = -1;
    for (let row = 0; row < frames.length; row++) {
      const writer = this.writers[frames.type[row]];
      if (!writer) continue;
      taken.push(row);
      const line = frames.line[row];
      if (line !== out.line) [out.line, out.item, isRepeat] = [line, frames.item[row], this.isRedelivered(lines, line)];
      if (isRepeat) continue;
      const [start, end] = [lines.span_start[line], lines.span_end[line]];
      const text = bufferOf(frames.details_bytes).toString("utf8", textStart(frames.details, row), frames.details[row]);
      out.rowless = 0;
      const fault = writer.write(text, start, end);
      if (out.rowless === lines.elements[line] && lines.class[line] === DATA) lines.class[line] = OTHER;
      if (fault === undefined) continue;
      out.exclude("invalid", fault, this.venue.messages[frames.type[row]].type, start, end);
      lines.class[line] = Math.max(lines.class[line], INVALID);
    }
    const made = out.take().batch;
    tables.lifecycle = withoutRows(BATCH_TABLES.lifecycle, tables.lifecycle, taken);
    for (const table of BATCH_TABLE_NAMES)
      tables[table] = byLine(BATCH_TABLES[table], tables[table], made.tables[table]);
    batch.names = made.names;
    batch.exclusions = [...batch.exclusions, ...made.exclusions].sort((a, b) => a.line - b.line);
  }

  /** The ledger will drop such a line, and the map must not see it twice. */
  private isRedelivered({ recorder_seq, digest }: RowsOf<"lines">, line: number): boolean {
    const { recent } = this;
    const seq = recorder_seq[line];
    if (Number.isNaN(seq)) return false;
    if (recent.get(seq) === digest[line]) return true;
    recent.set(seq, digest[line]);
    if (recent.size > RECENT_LINES) recent.delete(recent.keys().next().value as number);
    return false;
  }
}
