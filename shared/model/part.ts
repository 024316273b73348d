import { detach } from "./columns/builder.js";
import { Names, type PackedNames } from "./columns/names.js";
import type { PackedRows } from "./columns/rows.js";
import { CANONICAL_TABLES, type TableName } from "./tables.js";

/** The rows of one canonical file. */
export interface Part {
  table: TableName;
  rows: PackedRows;
  names: PackedNames;
}

/** Copies the rows, into `output` if they fit. It takes only the names that they use, and renumbers them in place. */
export function takePart(table: TableName, rows: PackedRows, names: Names, output?: ArrayBufferLike): Part {
  const used = new Names();
  const ids = new Int32Array(names.size).fill(-1);
  for (const [column, kind] of Object.entries(CANONICAL_TABLES[table])) {
    if (kind === "name" && rows.arrays[column]) renumber(rows.arrays[column] as Int32Array, ids, names, used);
  }
  detach([rows], output);
  return { table, rows, names: used.pack() };
}

function renumber(array: Int32Array, ids: Int32Array, names: Names, used: Names): void {
  for (let row = 0; row < array.length; row++) {
    const id = array[row];
    if (id < 0) continue;
    if (ids[id] < 0) ids[id] = names.copyTo(used, id);
    array[row] = ids[id];
  }
}
