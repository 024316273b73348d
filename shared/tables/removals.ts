import { reusable } from "../base/bytes.js";
import type { PackedRows } from "../model/columns/rows.js";
import { CANONICAL_TABLES, SET } from "../model/tables.js";

const COLUMNS = [
  ...Object.entries(CANONICAL_TABLES.book).flatMap(([name, kind]) =>
    kind === "decimal" ? [name, `${name}_low`] : name,
  ),
  "line",
];

/** Puts the removals that a venue only implies among a batch's book rows. Its memory is used again for the next. */
export class RemovalWriter {
  private readonly origins = reusable(Int32Array);
  private readonly memory = new Map<string, (length: number) => Int32Array | Float64Array>();

  /** Each removal is a copy of the row that it follows, but for its level. See `DerivedRows`. */
  merge(rows: PackedRows, removals: readonly number[]): PackedRows {
    if (removals.length === 0) return rows;
    const length = rows.length + removals.length / 4;
    const origins = this.origins(length);
    for (let row = 0, out = 0, next = 0; row < rows.length; row++) {
      origins[out++] = row;
      for (; next < removals.length && removals[next] === row; next += 4) origins[out++] = row;
    }
    const arrays: PackedRows["arrays"] = {};
    for (const name of COLUMNS) {
      const from = rows.arrays[name];
      if (!from) continue;
      const take =
        this.memory.get(name) ?? (from instanceof Float64Array ? reusable(Float64Array) : reusable(Int32Array));
      this.memory.set(name, take);
      const to = take(length);
      if (to instanceof Float64Array) gatherFloats(from as Float64Array, origins, to);
      else gatherInts(from as Int32Array, origins, to);
      arrays[name] = to;
    }
    const { line, item, action, side, price, price_low, size, size_low } = arrays;
    for (let row = 1, next = 0, added = 0; row < length; row++) {
      if (line[row] !== line[row - 1]) added = 0;
      if (origins[row] === origins[row - 1]) {
        added++;
        action[row] = SET;
        side[row] = removals[next + 1];
        price[row] = removals[next + 2];
        price_low[row] = removals[next + 3];
        size[row] = 0;
        size_low[row] = 0;
        next += 4;
      }
      item[row] += added;
    }
    return { length, arrays };
  }
}

// One loop for each kind of array keeps both of them fast.

function gatherFloats(from: Float64Array, origins: Int32Array, to: Float64Array): void {
  for (let row = 0; row < to.length; row++) to[row] = from[origins[row]];
}

function gatherInts(from: Int32Array, origins: Int32Array, to: Int32Array): void {
  for (let row = 0; row < to.length; row++) to[row] = from[origins[row]];
}
