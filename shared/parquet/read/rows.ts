import type wasm from "parquet-wasm";
import { messageOf } from "../../base/errors.js";
import { clipped } from "../../base/wording.js";
import { type Chunk, chunksOf } from "./chunk.js";
import { readTable } from "./engine.js";
import { UnreadableParquet } from "./unreadable.js";

/** Rows are converted this many at a time, so that their columns stay in the processor's cache. */
export const CHUNK_ROWS = 4096;

/** Some rows of a Parquet file. */
export interface RowRange {
  bytes: Uint8Array;
  offset: number;
  rows: number;
}

function decode<T>({ bytes, offset, rows }: RowRange, take: (table: wasm.Table) => T, batchSize = CHUNK_ROWS): T {
  try {
    return readTable(bytes, { offset, limit: rows, batchSize }, take);
  } catch (error) {
    throw new UnreadableParquet(`its data is corrupt (${clipped(messageOf(error), 120)})`);
  }
}

/** Decodes the rows, and gives them a chunk at a time. Nothing else may decode until it has ended. */
export function* readChunks(range: RowRange, chunkRows = CHUNK_ROWS): Generator<Chunk> {
  let rows = 0;
  for (const chunk of chunksOf(decode(range, (table) => table.intoFFI(), chunkRows))) {
    rows += chunk.rows;
    yield chunk;
  }
  if (rows !== range.rows) throw new UnreadableParquet("its footer counts rows that are not there");
}

/** The rows as an Arrow IPC stream, with columns of any type. */
export const readArrow = (range: RowRange): Uint8Array => decode(range, (table) => table.intoIPCStream());
