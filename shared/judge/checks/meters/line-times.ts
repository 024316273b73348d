import type { Batch } from "../../../model/batch.js";
import type { Meter } from "../check.js";

/** When each line of the current batch came: its receive time, or else the exchange time of a live row, or NaN. */
export class LineTimes implements Meter {
  times: Float64Array = new Float64Array(0);

  add({ lines: { length, ts_recv }, market }: Batch): void {
    this.times = ts_recv;
    if (!Number.isNaN(ts_recv[0] + ts_recv[length - 1])) return;
    const times = ts_recv.slice(0, length);
    for (const { length: rows, line, time, is_snapshot } of market) {
      for (let row = 0; row < rows; row++) {
        if (is_snapshot[row] !== 1 && Number.isNaN(times[line[row]])) times[line[row]] = time[row];
      }
    }
    this.times = times;
  }
}

export const lineTimes = (): LineTimes => new LineTimes();
