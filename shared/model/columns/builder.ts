import { bufferOf, copyInto, grown, staggered, TextHeap } from "../../base/bytes.js";
import { type ColumnArray, type Columns, isFloatKind, type PackedRows, textStart } from "./rows.js";

/** A array that is being written. `data` is replaced when the table grows. */
export interface Growing<T> {
  data: T;
}

export interface GrowingText {
  ends: Growing<Int32Array>;
  heap: TextHeap;
}

function isAllNaN(array: Float64Array, from: number, to: number): boolean {
  for (let row = from; row < to; row++) if (!Number.isNaN(array[row])) return false;
  return true;
}

/** Collects rows column by column. A column takes memory once it is asked for, and unwritten places are null. */
export class TableBuilder {
  length = 0;
  /** The rows that have been set to null, ready to be written. */
  private ready = 256;
  private readonly ints = new Map<string, Growing<Int32Array>>();
  private readonly floats = new Map<string, Growing<Float64Array>>();
  private readonly heaps = new Map<string, TextHeap>();

  /** Room that is not used takes no memory. As long as no array is replaced, V8 treats each one's address as fixed. */
  constructor(
    readonly columns: Columns,
    private capacity = 256,
  ) {}

  int(name: string): Growing<Int32Array> {
    const array = this.ints.get(name) ?? { data: staggered(Int32Array, this.capacity).fill(-1, 0, this.ready) };
    this.ints.set(name, array);
    return array;
  }

  float(name: string): Growing<Float64Array> {
    const array = this.floats.get(name) ?? {
      data: staggered(Float64Array, this.capacity).fill(Number.NaN, 0, this.ready),
    };
    this.floats.set(name, array);
    return array;
  }

  text(name: string): GrowingText {
    const heap = this.heaps.get(name) ?? new TextHeap();
    this.heaps.set(name, heap);
    return { ends: this.int(name), heap };
  }

  /** Adds rows of nulls and returns the index of the first. */
  add(rows: number): number {
    const first = this.length;
    this.length = first + rows;
    if (this.length > this.ready) this.grow();
    return first;
  }

  /** Appends rows `from` up to `to`, taking the columns that this table has. */
  append({ arrays }: PackedRows, from: number, to: number): void {
    const first = this.add(to - from);
    for (const [name, kind] of Object.entries(this.columns)) {
      const array = arrays[name];
      if (!array) continue;
      if (kind === "text") {
        const { ends, heap } = this.text(name);
        const start = textStart(array, from);
        const shift = heap.length - start;
        heap.append((arrays[`${name}_bytes`] as Uint8Array).subarray(start, textStart(array, to)));
        for (let row = from; row < to; row++) ends.data[first + row - from] = array[row] + shift;
        continue;
      }
      const isFloat = isFloatKind(kind);
      if (isFloat && isAllNaN(array as Float64Array, from, to)) continue;
      for (const half of kind === "decimal" ? [name, `${name}_low`] : [name]) {
        const { data } = isFloat ? this.float(half) : this.int(half);
        copyInto(bufferOf(data), first * data.BYTES_PER_ELEMENT, arrays[half].subarray(from, to));
      }
    }
  }

  /** The rows so far, as views that hold until the next write or `clear`. */
  peek(): PackedRows {
    const arrays: Record<string, ColumnArray> = {};
    if (this.length === 0) return { length: 0, arrays };
    for (const [name, { data }] of [...this.ints, ...this.floats]) arrays[name] = data.subarray(0, this.length);
    for (const [name, heap] of this.heaps) {
      const ends = arrays[name];
      for (let row = 0; row < this.length; row++) if (ends[row] < 0) ends[row] = textStart(ends, row);
      arrays[`${name}_bytes`] = heap.bytes.subarray(0, heap.length);
    }
    return { length: this.length, arrays };
  }

  clear(): void {
    for (const { data } of this.ints.values()) data.fill(-1, 0, this.length);
    for (const { data } of this.floats.values()) data.fill(Number.NaN, 0, this.length);
    for (const heap of this.heaps.values()) heap.length = 0;
    this.length = 0;
  }

  /** The memory of the arrays, for a caller who has done with the table. */
  buffers(): ArrayBufferLike[] {
    return [...this.ints.values(), ...this.floats.values()].map(({ data }) => data.buffer);
  }

  private grow(): void {
    const from = this.ready;
    this.ready = Math.max(this.length, Math.min(2 * from, this.capacity));
    if (this.ready > this.capacity) {
      this.capacity = Math.max(this.ready, 8 * this.capacity);
      for (const array of this.ints.values()) array.data = grown(array.data, this.capacity);
      for (const array of this.floats.values()) array.data = grown(array.data, this.capacity);
    }
    for (const { data } of this.ints.values()) data.fill(-1, from, this.ready);
    for (const { data } of this.floats.values()) data.fill(Number.NaN, from, this.ready);
  }
}

/** The rows that are left when those at `dropped`, in rising order, are taken out. */
export function withoutRows(columns: Columns, rows: PackedRows, dropped: readonly number[]): PackedRows {
  if (dropped.length === 0) return rows;
  const kept = new TableBuilder(columns);
  let from = 0;
  for (const row of [...dropped, rows.length]) {
    if (row > from) kept.append(rows, from, row);
    from = row + 1;
  }
  return kept.peek();
}

const aligned = (bytes: number): number => (bytes + 7) & ~7;

/** Copies every array into one buffer, which can go to another thread whole: `output` if they fit, or else a new one. */
export function detach<B extends ArrayBufferLike = ArrayBuffer>(
  tables: readonly PackedRows[],
  output?: B,
): B | ArrayBuffer {
  const size = tables
    .flatMap(({ arrays }) => Object.values(arrays))
    .reduce((sum, array) => sum + aligned(array.byteLength), 0);
  const buffer = output && size <= output.byteLength ? output : Buffer.allocUnsafeSlow(size).buffer;
  const bytes = Buffer.from(buffer);
  let offset = 0;
  for (const { arrays } of tables) {
    for (const [name, array] of Object.entries(arrays)) {
      const Type = array.constructor as new (buffer: ArrayBufferLike, offset: number, length: number) => ColumnArray;
      arrays[name] = new Type(buffer, offset, array.length);
      copyInto(bytes, offset, array);
      offset += aligned(array.byteLength);
    }
  }
  return buffer;
}
