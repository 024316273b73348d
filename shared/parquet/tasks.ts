import type { Part } from "../model/part.js";
import type { Done, Task } from "../model/tasks.js";
import type { PartInspection } from "./read/inspect.js";
import type { EncodedPart } from "./write/encoded-part.js";
import type { WrittenPart } from "./write/file.js";

/** Each task loads its code when it is first run, so that a stage loads only the library that it needs. */

export const encodePartTask: Task<Part, EncodedPart> = {
  name: "encodePart",
  async perform(part) {
    const result = await (await import("./write/encoded-part.js")).encodePart(part);
    return { result, moved: [result.bytes.buffer as ArrayBuffer] };
  },
};

export const writeParquetTask: Task<Uint8Array, WrittenPart> = {
  name: "writeParquet",
  async perform(part) {
    const result = (await import("./write/file.js")).writeParquet(part);
    return { result, moved: [result.bytes.buffer as ArrayBuffer] };
  },
};

export const inspectParquetTask: Task<Uint8Array, PartInspection> = {
  name: "inspectParquet",
  perform: async (bytes) => ({ result: (await import("./read/inspect.js")).inspectParquet(bytes), moved: [] }),
};

/** A file, and what is wanted of it. */
export interface Scan {
  bytes: Uint8Array;
  /** The default is all. */
  columns?: readonly string[];
  /** With either of these, a file that has no such row may give no part. A part still has every row. */
  instruments?: readonly string[];
  openings?: boolean;
}

async function decoded({ bytes, columns }: Scan): Promise<Done<Part>> {
  const result = (await import("./read/part.js")).readPart(bytes, columns);
  const [array] = Object.values(result.rows.arrays);
  return { result, moved: array ? [array.buffer as ArrayBuffer] : [] };
}

export const readPartTask: Task<Uint8Array, Part> = { name: "readPart", perform: (bytes) => decoded({ bytes }) };

export const scanPartTask: Task<Scan, Part | undefined> = {
  name: "scanPart",
  async perform(scan) {
    const { bytes, instruments, openings } = scan;
    const { mayHoldInstrument, mayHoldOpenings } = await import("./read/skip.js");
    const isSkipped = (instruments && !mayHoldInstrument(bytes, instruments)) || (openings && !mayHoldOpenings(bytes));
    return isSkipped ? { result: undefined, moved: [] } : decoded(scan);
  },
};

export const PARQUET_TASKS = [encodePartTask, writeParquetTask, inspectParquetTask, readPartTask, scanPartTask];
