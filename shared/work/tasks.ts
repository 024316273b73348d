import type { EncodedPart } from "../canonical/parquet/encoded-part.js";
import type { WrittenPart } from "../canonical/parquet/file.js";
import type { PartInspection } from "../canonical/parquet/inspect.js";
import type { Part } from "../canonical/part.js";
import type { DecodedBatch } from "../decode/batch.js";
import { LineDecoder } from "../decode/line-decoder.js";
import type { PartRequest, PartResult } from "../decode/parquet/part.js";
import type { Venue } from "../venues/venue.js";

/** A task's result, and the buffers in it that can move between threads without a copy. */
export interface Done<T> {
  result: T;
  moved: ArrayBuffer[];
}

/** A decoder keeps the layouts that it has learnt from one block to the next. */
const decoders = new WeakMap<Venue, LineDecoder>();

/** The work that takes a processor's time. Each task is a pure function of its input, so any thread can do it. */
export const TASKS = {
  async decodeLines(
    input: { feed: string; bytes: Uint8Array; length: number; room: SharedArrayBuffer },
    venue: Venue,
  ): Promise<Done<DecodedBatch>> {
    const decoder = decoders.get(venue) ?? new LineDecoder(venue);
    // A decoder that throws is left half-way through a batch, so it is kept only after it has finished.
    decoders.delete(venue);
    const { batch, buffer } = decoder.decode(input.bytes, input.length, input.room);
    decoders.set(venue, decoder);
    return { result: batch, moved: buffer instanceof ArrayBuffer ? [buffer] : [] };
  },

  async decodeParquet(input: PartRequest, venue: Venue): Promise<Done<PartResult>> {
    return (await import("../decode/parquet/part.js")).decodePart(venue, input);
  },

  async encodePart(part: Part): Promise<Done<EncodedPart>> {
    const result = (await import("../canonical/parquet/encoded-part.js")).encodePart(part);
    return { result, moved: [result.bytes.buffer as ArrayBuffer] };
  },

  async writeParquet(part: Uint8Array): Promise<Done<WrittenPart>> {
    const result = await (await import("../canonical/parquet/file.js")).writeParquet(part);
    return { result, moved: [result.bytes.buffer as ArrayBuffer] };
  },

  async inspectParquet(bytes: Uint8Array): Promise<Done<PartInspection>> {
    return { result: (await import("../canonical/parquet/inspect.js")).inspectParquet(bytes), moved: [] };
  },
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<N extends TaskName> = Parameters<(typeof TASKS)[N]>[0];
export type TaskResult<N extends TaskName> = Awaited<ReturnType<(typeof TASKS)[N]>>["result"];

type Task<N extends TaskName> = (input: TaskInput<N>, venue: Venue | undefined) => Promise<Done<TaskResult<N>>>;

/** `venue` is that of the input's `feed`, if it has one. */
export const perform = <N extends TaskName>(
  name: N,
  input: TaskInput<N>,
  venue: Venue | undefined,
): ReturnType<Task<N>> => (TASKS[name] as Task<N>)(input, venue);
