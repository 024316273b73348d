import { BATCH_TABLES, type DecodedBatch } from "../../model/batch.js";
import { unpack } from "../../model/columns/rows.js";
import { MARKET_TABLES } from "../../model/tables.js";

/**
 * Each line's receive time, or NaN. Where no line has one, it is the exchange's time of live rows. A snapshot's can be
 * hours old, so those serve only where there are no others.
 */
export function lineTimes({ tables }: DecodedBatch): { times: Float64Array; isReceived: boolean } {
  const isTime = (time: number): boolean => time > 0;
  const times = unpack(BATCH_TABLES.lines, tables.lines).ts_recv.slice(0, tables.lines.length);
  if (times.some(isTime)) return { times, isReceived: true };
  for (const ofSnapshots of [false, true]) {
    for (const table of MARKET_TABLES) {
      const { length, line, ts_event, is_snapshot } = unpack(BATCH_TABLES[table], tables[table]);
      for (let row = 0; row < length; row++)
        if ((is_snapshot[row] === 1) === ofSnapshots && ts_event[row] > 0) times[line[row]] = ts_event[row];
    }
    if (times.some(isTime)) break;
  }
  return { times, isReceived: false };
}
