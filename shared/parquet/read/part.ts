import type { FileMetaData } from "hyparquet";
import { parquetMetadata } from "hyparquet/src/metadata.js";
import { viewOf } from "../../base/bytes.js";
import { detach } from "../../model/columns/builder.js";
import type { Decimal } from "../../model/columns/decimal.js";
import { Names } from "../../model/columns/names.js";
import type { ColumnArray, ColumnKind, Columns, PackedRows } from "../../model/columns/rows.js";
import type { Part } from "../../model/part.js";
import { CANONICAL_TABLES, SCHEMA_VERSION, type TableName } from "../../model/tables.js";
import { SCHEMA_KEY } from "../schema.js";
import { reuseScratch, scratch } from "../scratch.js";
import { bitAt, type ChunkColumn } from "./chunk.js";
import { setWords } from "./decimals.js";
import { withColumns } from "./row-group.js";
import { readChunks } from "./rows.js";
import { UnreadableParquet } from "./unreadable.js";

const floats = (length: number): Float64Array => {
  const { buffer, byteOffset } = scratch(2 * length);
  return new Float64Array(buffer, byteOffset, length);
};

function withNulls<T extends Int32Array | Float64Array>(array: T, column: ChunkColumn, nothing: number): T {
  const { nullCount, validity, length } = column;
  if (nullCount > 0) for (let row = 0; row < length; row++) if (bitAt(validity, row) === 0) array[row] = nothing;
  return array;
}

function wholes({ values, length }: ChunkColumn): Float64Array {
  const [words, array] = [new Int32Array(values.buffer, values.byteOffset, 2 * length), floats(length)];
  for (let row = 0; row < length; row++) array[row] = words[2 * row + 1] * 2 ** 32 + (words[2 * row] >>> 0);
  return array;
}

const cell: Decimal = { value: 0.5, low: 0.5 };

function decimals({ values, length, nullCount, validity }: ChunkColumn): [Float64Array, Float64Array] {
  const [words, array, lows] = [values as Int32Array, floats(length), floats(length)];
  for (let row = 0; row < length; row++) {
    if (nullCount > 0 && bitAt(validity, row) === 0) cell.value = cell.low = Number.NaN;
    else setWords(cell, words[4 * row], words[4 * row + 1], words[4 * row + 2]);
    array[row] = cell.value;
    lows[row] = cell.low;
  }
  return [array, lows];
}

function flags({ values, length }: ChunkColumn): Int32Array {
  const array = scratch(length);
  for (let row = 0; row < length; row++) array[row] = bitAt(values as Uint8Array, row);
  return array;
}

function nameIds({ values, offsets, length, nullCount, validity }: ChunkColumn, names: Names): Int32Array {
  const [view, ids] = [viewOf(values), scratch(length)];
  for (let row = 0; row < length; row++) {
    const isNull = nullCount > 0 && bitAt(validity, row) === 0;
    ids[row] = isNull ? -1 : names.intern(view, offsets[row], offsets[row + 1]);
  }
  return ids;
}

function wordIds(name: string, column: ChunkColumn, words: readonly string[]): Int32Array {
  const names = new Names();
  for (const word of words) names.intern(viewOf(Buffer.from(word)), 0, word.length);
  const ids = nameIds(column, names);
  if (names.size === words.length) return ids;
  throw new UnreadableParquet(`its column ${name} holds a word that is not ${words.join(" or ")}`);
}

/** A column's arrays, by name. They lie in scratch memory or in the engine's. */
function arraysOf(name: string, kind: ColumnKind, column: ChunkColumn, names: Names): Record<string, ColumnArray> {
  switch (kind) {
    case "decimal": {
      const [values, lows] = decimals(column);
      return { [name]: values, [`${name}_low`]: lows };
    }
    case "text":
      return { [name]: column.offsets.subarray(1), [`${name}_bytes`]: column.values as Uint8Array };
    case "name":
      return { [name]: nameIds(column, names) };
    case "flag":
      return { [name]: withNulls(flags(column), column, -1) };
    case "index":
      return { [name]: withNulls(column.values as Int32Array, column, -1) };
    case "double":
      return { [name]: withNulls(column.values as Float64Array, column, Number.NaN) };
    case "integer":
    case "time":
      return { [name]: withNulls(wholes(column), column, Number.NaN) };
    default:
      return { [name]: wordIds(name, column, kind) };
  }
}

function tableOf({ key_value_metadata }: FileMetaData): TableName {
  const tag = key_value_metadata?.find(({ key }) => key === SCHEMA_KEY)?.value;
  const [table = "", version] = tag?.split("/") ?? [];
  if (!Object.hasOwn(CANONICAL_TABLES, table) || !(Number(version) <= Number(SCHEMA_VERSION))) {
    throw new UnreadableParquet(
      `its schema is ${tag ?? "not tickgate's"}, and this release reads versions up to ${SCHEMA_VERSION}`,
    );
  }
  return table as TableName;
}

/**
 * Decodes one canonical file of this schema version or an earlier one. It leaves out each column that the file lacks,
 * that is null throughout, or that is not in `only`. The arrays share one new buffer.
 */
export function readPart(file: Uint8Array, only?: readonly string[]): Part {
  const metadata = parquetMetadata(file);
  const [table, length] = [tableOf(metadata), Number(metadata.num_rows)];
  const stored = metadata.schema.slice(1).flatMap(({ name }) => (only?.includes(name) === false ? [] : name));
  const bytes = only ? withColumns(file, metadata, stored) : file;
  const [rows, names]: [PackedRows, Names] = [{ length, arrays: {} }, new Names()];
  reuseScratch();
  for (const chunk of readChunks({ bytes, offset: 0, rows: length }, length)) {
    for (const [name, kind] of Object.entries(CANONICAL_TABLES[table] as Columns)) {
      if (!stored.includes(name)) continue;
      const column = chunk.column(stored.indexOf(name));
      if (column.nullCount < length) Object.assign(rows.arrays, arraysOf(name, kind, column, names));
    }
    detach([rows]);
  }
  return { table, rows, names: names.pack() };
}
