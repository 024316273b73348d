import { BATCH_TABLES, type BatchTable } from "../../model/batch.js";
import { type ColumnArray, type Columns, type PackedRows, textStart } from "../../model/columns/rows.js";

/** One table from the rows that several runs give to a batch of this many lines, in the order of their lines. */
export function interleave(table: BatchTable, given: readonly PackedRows[], lines: number): PackedRows {
  const slices = given.filter(({ length }) => length > 0);
  if (slices.length <= 1) return slices[0] ?? { length: 0, arrays: {} };

  const columns: Columns = BATCH_TABLES[table];
  const length = slices.reduce((sum, slice) => sum + slice.length, 0);
  const places = placesOf(slices, lines);
  const arrays: Record<string, ColumnArray> = {};
  for (const [index, slice] of slices.entries()) {
    for (const [name, array] of Object.entries(slice.arrays)) {
      if (array instanceof Float64Array) {
        arrays[name] ??= new Float64Array(length).fill(Number.NaN);
        scatterFloats(array, places[index], arrays[name] as Float64Array);
      } else if (array instanceof Int32Array && columns[name] !== "text") {
        arrays[name] ??= new Int32Array(length).fill(-1);
        scatterInts(array, places[index], arrays[name] as Int32Array);
      }
    }
  }
  for (const name of Object.keys(columns)) {
    if (columns[name] === "text") [arrays[name], arrays[`${name}_bytes`]] = scatterTexts(slices, places, name, length);
  }
  return { length, arrays };
}

/** Where each slice's rows go: a counting sort by line. */
function placesOf(slices: readonly PackedRows[], lines: number): Int32Array[] {
  const next = new Int32Array(lines + 1);
  const lineArrays = slices.map(({ arrays }) => arrays.line as Int32Array);
  for (const line of lineArrays) for (let row = 0; row < line.length; row++) next[line[row] + 1]++;
  for (let line = 1; line < lines; line++) next[line] += next[line - 1];
  return lineArrays.map((line) => {
    const places = new Int32Array(line.length);
    for (let row = 0; row < line.length; row++) places[row] = next[line[row]]++;
    return places;
  });
}

// One loop for each kind of array keeps both of them fast.

function scatterInts(from: Int32Array, places: Int32Array, to: Int32Array): void {
  for (let row = 0; row < from.length; row++) to[places[row]] = from[row];
}

function scatterFloats(from: Float64Array, places: Int32Array, to: Float64Array): void {
  for (let row = 0; row < from.length; row++) to[places[row]] = from[row];
}

function scatterTexts(
  slices: readonly PackedRows[],
  places: readonly Int32Array[],
  name: string,
  length: number,
): [Int32Array, Uint8Array] {
  const sources = slices.flatMap(({ arrays }, index) =>
    arrays[name] ? { own: arrays[name], text: arrays[`${name}_bytes`], to: places[index] } : [],
  );
  const ends = new Int32Array(length);
  for (const { own, to } of sources)
    for (let row = 0; row < own.length; row++) ends[to[row]] = own[row] - textStart(own, row);
  for (let row = 1; row < length; row++) ends[row] += ends[row - 1];
  const bytes = new Uint8Array(ends[length - 1]);
  for (const { own, text, to } of sources) {
    for (let row = 0, at = 0; row < own.length; row++) {
      for (let out = textStart(ends, to[row]); at < own[row]; ) bytes[out++] = text[at++];
    }
  }
  return [ends, bytes];
}
