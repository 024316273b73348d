import { BATCH_TABLES, type DecodedBatch, FROM_SNAPSHOT } from "../../../../model/batch.js";
import { unpack } from "../../../../model/columns/rows.js";

/**
 * Marks the trades that a snapshot replayed, for a schema that does not say which they are: those of a message of
 * this type whose trades lie more than `spread` apart.
 */
export function markSnapshots({ tables }: DecodedBatch, type: number, spread: number): void {
  const trades = unpack(BATCH_TABLES.trades, tables.trades);
  const { length, line, ts_event } = trades;
  const replayed = new Set<number>();
  for (let row = 1, first = 0; row < length; row++) {
    if (line[row] !== line[first]) first = row;
    else if (trades.type[row] === type && Math.abs(ts_event[row] - ts_event[first]) > spread) replayed.add(line[row]);
  }
  if (replayed.size === 0) return;
  const sequences = unpack(BATCH_TABLES.sequences, tables.sequences);
  tables.trades.arrays.is_snapshot = trades.is_snapshot.map((flag, row) => (replayed.has(line[row]) ? 1 : flag));
  tables.sequences.arrays.mode = sequences.mode.map((mode, row) =>
    replayed.has(sequences.line[row]) ? FROM_SNAPSHOT : mode,
  );
}
