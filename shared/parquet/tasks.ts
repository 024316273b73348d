import type { Part } from "../model/part.js";
import type { Task } from "../model/tasks.js";
import type { PartInspection } from "./read/inspect.js";
import type { EncodedPart } from "./write/encoded-part.js";
import type { WrittenPart } from "./write/file.js";

/** Each task loads its code when it is first run, so that a stage loads only the library that it needs. */

export const encodePartTask: Task<Part, EncodedPart> = {
  name: "encodePart",
  async perform(part) {
    const result = (await import("./write/encoded-part.js")).encodePart(part);
    return { result, moved: [result.bytes.buffer as ArrayBuffer] };
  },
};

export const writeParquetTask: Task<Uint8Array, WrittenPart> = {
  name: "writeParquet",
  async perform(part) {
    const result = await (await import("./write/file.js")).writeParquet(part);
    return { result, moved: [result.bytes.buffer as ArrayBuffer] };
  },
};

export const inspectParquetTask: Task<Uint8Array, PartInspection> = {
  name: "inspectParquet",
  perform: async (bytes) => ({ result: (await import("./read/inspect.js")).inspectParquet(bytes), moved: [] }),
};

/** The buffer that a part's arrays share. */
const buffersOf = ({ rows }: Part): ArrayBuffer[] =>
  Object.values(rows.arrays)
    .slice(0, 1)
    .map(({ buffer }) => buffer as ArrayBuffer);

export const readPartTask: Task<Uint8Array, Part> = {
  name: "readPart",
  async perform(bytes) {
    const result = (await import("./read/part.js")).readPart(bytes);
    return { result, moved: buffersOf(result) };
  },
};

export const PARQUET_TASKS = [encodePartTask, writeParquetTask, inspectParquetTask, readPartTask];
