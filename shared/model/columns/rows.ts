/**
 * How a column is held in memory. Null is -1 in an Int32Array and NaN in a Float64Array.
 *
 * - `index`, `flag`, `name` (an id in a `Names`) and a list of words (a position in that list): one Int32Array.
 * - `integer`, `time` and `double`: one Float64Array.
 * - `decimal`: two Float64Arrays, `x` and `x_low`, the halves of a `Decimal`.
 * - `text`: `x` holds where each row's text ends in `x_bytes`. No text is null.
 */
export type ColumnKind = IntKind | FloatKind | "decimal" | "text";
type IntKind = "index" | "flag" | "name" | readonly string[];
type FloatKind = "integer" | "time" | "double";

export type Columns = Readonly<Record<string, ColumnKind>>;

/** One typed array of a column. */
export type ColumnArray = Int32Array | Float64Array | Uint8Array;

export type Rows<C extends Columns> = { length: number } & {
  [K in keyof C]: C[K] extends FloatKind | "decimal" ? Float64Array : Int32Array;
} & { [K in keyof C & string as C[K] extends "decimal" ? `${K}_low` : never]: Float64Array } & {
  [K in keyof C & string as C[K] extends "text" ? `${K}_bytes` : never]: Uint8Array;
};

/** Rows in transit. A column that is null throughout can be left out. */
export interface PackedRows {
  length: number;
  arrays: Record<string, ColumnArray>;
}

export const isFloatKind = (kind: ColumnKind): boolean =>
  kind === "integer" || kind === "time" || kind === "double" || kind === "decimal";

let nullInts = new Int32Array(0);
let nullFloats = new Float64Array(0);
let zeros = new Int32Array(0);
export const NO_BYTES = new Uint8Array(0);

/** The rows of each table when it has none. Most of a batch's tables have none. */
const empties = new WeakMap<Columns, object>();

/** Gives every column. Those that were left out share their memory, so they must not be written to. */
export function unpack<C extends Columns>(columns: C, { length, arrays }: PackedRows): Rows<C> {
  if (length === 0 && empties.has(columns)) return empties.get(columns) as Rows<C>;
  if (length > nullInts.length) {
    nullInts = new Int32Array(2 * length).fill(-1);
    nullFloats = new Float64Array(2 * length).fill(Number.NaN);
    zeros = new Int32Array(2 * length);
  }
  const [ints, floats] = [nullInts.subarray(0, length), nullFloats.subarray(0, length)];
  const entries: [string, ColumnArray | number][] = [["length", length]];
  for (const name in columns) {
    const kind = columns[name];
    const array = arrays[name];
    entries.push([name, array ?? (kind === "text" ? zeros.subarray(0, length) : isFloatKind(kind) ? floats : ints)]);
    if (kind === "decimal") entries.push([`${name}_low`, arrays[`${name}_low`] ?? floats]);
    if (kind === "text") entries.push([`${name}_bytes`, arrays[`${name}_bytes`] ?? NO_BYTES]);
  }
  // Made key by key, an object this wide would be a hash table to V8, and slow in every loop that reads it.
  const rows = Object.fromEntries(entries);
  if (length === 0 && Object.keys(arrays).length === 0) empties.set(columns, rows);
  return rows as Rows<C>;
}

/** Where a row's text starts. It ends at `ends[row]`. */
export const textStart = (ends: ArrayLike<number>, row: number): number => (row > 0 ? ends[row - 1] : 0);
