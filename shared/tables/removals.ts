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
    origins.fill(1);
    for (let next = 0; next < removals.length; next += 4) origins[removals[next] + 1 + next / 4] = 0;
    for (let out = 0, row = -1; out < length; out++) origins[out] = row += origins[out];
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
    for (let next = 0; next < removals.length; next += 4) {
      const row = removals[next] + 1 + next / 4;
      action[row] = SET;
      side[row] = removals[next + 1];
      price[row] = removals[next + 2];
      price_low[row] = removals[next + 3];
      size[row] = 0;
      size_low[row] = 0;
    }
    // Each removal moves up the items after it in its line. Lines end at random, so this has no `if`.
    for (let row = 1, added = 0; row < length; row++) {
      added = (added & -Number(line[row] === line[row - 1])) + Number(origins[row] === origins[row - 1]);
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
