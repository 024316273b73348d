import { reusable } from "../../base/bytes.js";
import type { PackedRows } from "../../model/columns/rows.js";
import type { Message } from "../../model/venue.js";

/**
 * Checks pass over snapshots, which restate the past. But some streams send nothing except whole books, such as
 * Hyperliquid's and Binance's `@depth20`, and those are live data.
 */
export class LiveBooks {
  private readonly isLive: Uint8Array;
  private readonly flags = reusable(Int32Array);

  constructor(messages: readonly Message[]) {
    const hasUpdates = messages.some(({ table, fields }) => table === "book" && fields.is_snapshot?.fallback !== 1);
    this.isLive = Uint8Array.from(messages, ({ recurs, depth }) =>
      Number(recurs === true && (depth !== undefined || !hasUpdates)),
    );
  }

  /** The same rows, with `is_snapshot` cleared on those that are live. The packed rows, which are published, keep it. */
  forChecks(rows: PackedRows): PackedRows {
    const { isLive } = this;
    const { length, arrays } = rows;
    const { type, is_snapshot } = arrays;
    if (!is_snapshot || !isLive.includes(1)) return rows;
    const flags = this.flags(length);
    for (let row = 0; row < length; row++) flags[row] = isLive[type[row]] === 1 ? 0 : is_snapshot[row];
    return { ...rows, arrays: { ...arrays, is_snapshot: flags } };
  }
}
