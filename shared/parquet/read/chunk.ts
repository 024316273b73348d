import type wasm from "parquet-wasm";
import { parquetEngine } from "./engine.js";

/**
 * Arrow's C data interface, as laid out for 32-bit WebAssembly. Reading decoded columns where they lie saves the two
 * copies, and the garbage, of taking them out as Arrow IPC.
 */

const ARRAY = { length: 0, nullCount: 8, offset: 16, buffers: 40, children: 44 };
const SCHEMA = { format: 0, children: 32 };
const POINTER = 4;

/** By the first letter of a type's format. `t` is a timestamp, and `d` a decimal, which is given as four words. */
const NUMBERS = {
  ...{ c: Int8Array, C: Uint8Array, s: Int16Array, S: Uint16Array, i: Int32Array, I: Uint32Array },
  ...{ l: BigInt64Array, L: BigUint64Array, t: BigInt64Array, g: Float64Array, d: Int32Array },
};

export type Values = InstanceType<(typeof NUMBERS)[keyof typeof NUMBERS]>;

/** Views of one column, which hold until the engine is next called. */
export interface ChunkColumn {
  /** The first letter of its type's format: also `b` for booleans and `u` for texts. */
  format: string;
  length: number;
  nullCount: number;
  /** A bit for each row, where there are nulls. */
  validity: Uint8Array;
  /** Numbers, the bits of booleans, or the bytes of texts. */
  values: Values;
  /** For texts: where each starts in `values`, and where the last one ends. */
  offsets: Int32Array;
}

const NO_OFFSETS = new Int32Array(0);

export const bitAt = (bits: Uint8Array, row: number): number => (bits[row >> 3] >> (row & 7)) & 1;

/** One record batch in the engine's memory. */
export class Chunk {
  readonly rows: number;
  private readonly view: DataView;

  constructor(
    private readonly memory: ArrayBuffer,
    private readonly schema: number,
    private readonly array: number,
  ) {
    this.view = new DataView(memory);
    this.rows = this.word(array + ARRAY.length);
  }

  /** The column must be of numbers, times, booleans or texts. */
  column(index: number): ChunkColumn {
    const array = this.item(this.array + ARRAY.children, index);
    const schema = this.item(this.schema + SCHEMA.children, index);
    const { memory } = this;
    const length = this.word(array + ARRAY.length);
    const format = String.fromCharCode(this.view.getUint8(this.word(schema + SCHEMA.format)));
    if (this.word(array + ARRAY.offset) !== 0) throw new Error("a decoded column does not start at its first row");

    const buffer = (n: number): number => this.item(array + ARRAY.buffers, n);
    const bits = (n: number): Uint8Array<ArrayBuffer> => new Uint8Array(memory, buffer(n), (length + 7) >> 3);
    const nullCount = this.word(array + ARRAY.nullCount);
    const validity = nullCount > 0 ? bits(0) : new Uint8Array(0);
    if (format === "u") {
      const offsets = new Int32Array(memory, buffer(1), length + 1);
      return {
        format,
        length,
        nullCount,
        validity,
        values: new Uint8Array(memory, buffer(2), offsets[length]),
        offsets,
      };
    }
    const Numbers = NUMBERS[format as keyof typeof NUMBERS];
    const values = format === "b" ? bits(1) : new Numbers(memory, buffer(1), format === "d" ? 4 * length : length);
    return { format, length, nullCount, validity, values, offsets: NO_OFFSETS };
  }

  private item(list: number, n: number): number {
    return this.word(this.word(list) + POINTER * n);
  }

  /** A pointer, or the low half of a count. */
  private word(address: number): number {
    return this.view.getUint32(address, true);
  }
}

/** Gives decoded rows a chunk at a time, and frees them. Nothing else may decode until it has ended. */
export function* chunksOf(stream: wasm.FFIStream): Generator<Chunk> {
  try {
    const [schema, arrays] = [stream.schemaAddr(), stream.arrayAddrs()];
    for (const array of arrays) yield new Chunk(parquetEngine().wasmMemory().buffer, schema, array);
  } finally {
    stream.free();
  }
}
