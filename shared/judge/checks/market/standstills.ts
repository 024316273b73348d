import { grown } from "../../../base/bytes.js";
import type { Batch } from "../../../model/batch.js";

/** Follows each instrument's run of quotes that say nothing new. A frozen ticker goes on sending them. */
export class Standstills {
  /** A number that stands for each instrument's last quote, and the time of the first quote that repeated it. */
  private marks = new Float64Array(0);
  private firstRepeat = new Float64Array(0);

  reserve(instruments: number): void {
    this.marks = grown(this.marks, instruments, Number.NaN);
    this.firstRepeat = grown(this.firstRepeat, instruments, Number.NaN);
  }

  /** Takes the instrument's next quote. */
  repeats({ instrument, time, bid_price, ask_price, bid_size, ask_size }: Batch["quotes"], row: number): boolean {
    const id = instrument[row];
    const prices = (bid_price[row] || 0) + Math.SQRT2 * (ask_price[row] || 0);
    const mark = prices + Math.E * (bid_size[row] || 0) + Math.PI * (ask_size[row] || 0);
    const isSame = mark === this.marks[id];
    this.marks[id] = mark;
    if (!isSame) this.firstRepeat[id] = Number.NaN;
    else if (Number.isNaN(this.firstRepeat[id])) this.firstRepeat[id] = time[row];
    return isSame;
  }

  /** NaN if the instrument's last quote was new. */
  since(id: number): number {
    return this.firstRepeat[id];
  }
}
