import { BATCH_TABLES, type BatchTable } from "../../model/batch.js";
import { TableBuilder } from "../../model/columns/builder.js";
import type { Names } from "../../model/columns/names.js";
import type { PackedRows } from "../../model/columns/rows.js";

/** A batch's liquidations, with a copy of each trade whose `trade_type` is one of `types`. Repeats are gone by now. */
export function withLiquidationTrades(
  { trades, liquidations }: Record<BatchTable, PackedRows>,
  names: Names,
  types: readonly string[] = [],
): PackedRows {
  const { trade_type } = trades.arrays;
  if (types.length === 0 || !trade_type) return liquidations;
  let rows: TableBuilder | undefined;
  // Nearly every trade has the type of the one before it.
  let ordinary = -1;
  for (let row = 0; row < trades.length; row++) {
    if (trade_type[row] < 0 || trade_type[row] === ordinary) continue;
    if (!types.includes(names.text(trade_type[row]))) {
      ordinary = trade_type[row];
      continue;
    }
    if (!rows) {
      rows = new TableBuilder(BATCH_TABLES.liquidations);
      rows.append(liquidations, 0, liquidations.length);
    }
    rows.append(trades, row, row + 1);
  }
  return rows?.peek() ?? liquidations;
}
