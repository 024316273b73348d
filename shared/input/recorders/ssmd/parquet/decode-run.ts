import type { DecodedBatch } from "../../../../model/batch.js";
import type { RecorderSchema } from "../../../../model/converted.js";
import type { Venue } from "../../../../model/venue.js";
import type { Footer } from "../../../../parquet/read/footer.js";
import { type RowRange, readChunks } from "../../../../parquet/read/rows.js";
import { UnreadableParquet } from "../../../../parquet/read/unreadable.js";
import { RowDecoder } from "./row-decoder.js";
import { clearInvented, type StoredStamps } from "./stamps.js";

/** A run of one file's rows, which any thread can decode. */
export interface RunRequest extends RowRange, Pick<Footer, "columns" | "version"> {
  feed: string;
  schema: string;
  sampleLimit: number;
  /** How many of the file's rows come before these. */
  firstRow: number;
  /** Whether these are the last rows in `bytes`. */
  endsGroup: boolean;
  /** Where the run's columns go, if they fit. */
  output: SharedArrayBuffer;
}

export interface DecodedRun {
  /** It has a line for each row. */
  batch: DecodedBatch;
  stamps: StoredStamps;
}

export type RunResult = DecodedRun | { damage: string };

/** One decoder per schema is kept, for the next run that has the same columns. */
const decoders = new Map<RecorderSchema, { columns: string; decoder: RowDecoder }>();

export function decodeRun(venue: Venue, request: RunRequest): { result: RunResult; moved: ArrayBuffer[] } {
  const schema = venue.recorder?.find(({ name }) => name === request.schema) as RecorderSchema;
  const columns = JSON.stringify([request.version, request.columns]);
  const kept = decoders.get(schema);
  const decoder = kept?.columns === columns ? kept.decoder : new RowDecoder(venue, schema, request);
  // A decoder that throws is left half-way through a batch, so it is kept only after it has finished.
  decoders.delete(schema);
  decoder.out.issues.limit = request.sampleLimit;

  const exchangeTime = new Float64Array(request.rows).fill(Number.NaN);
  try {
    for (const chunk of readChunks(request)) {
      const first = decoder.out.line;
      decoder.add(chunk);
      exchangeTime.set(decoder.valuesOf("ts_event")?.subarray(0, chunk.rows) ?? [], first);
    }
  } catch (error) {
    if (!(error instanceof UnreadableParquet)) throw error;
    return { result: { damage: error.message }, moved: [] };
  }
  const { batch, buffer } = decoder.out.take(request.output);
  decoders.set(schema, { columns, decoder });
  const { recorder_seq, ts_recv } = batch.tables.lines.arrays as Record<string, Float64Array>;
  const stamps = clearInvented(recorder_seq, ts_recv, exchangeTime, request.firstRow);
  return { result: { batch, stamps }, moved: buffer instanceof ArrayBuffer ? [buffer] : [] };
}
