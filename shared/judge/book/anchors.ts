import { grown } from "../../base/bytes.js";
import { MINUTE } from "../../base/time.js";

/** When each book was shown to be right, by a snapshot or a checksum. It keeps the first and the last time in each minute. */
export class Anchors {
  /** Each book's latest. */
  last = new Float64Array(0);
  private first = new Float64Array(0);
  private readonly earlier = new Map<number, number[]>();

  reserve(instruments: number): void {
    this.last = grown(this.last, instruments, Number.NaN);
    this.first = grown(this.first, instruments, Number.NaN);
  }

  note(id: number, time: number): void {
    if (!(time < this.first[id] + MINUTE)) {
      if (this.first[id] > 0 && !this.earlier.get(id)?.push(this.first[id], this.last[id]))
        this.earlier.set(id, [this.first[id], this.last[id]]);
      this.first[id] = time;
    }
    this.last[id] = time;
  }

  /** In order. */
  of(id: number): number[] {
    return [...(this.earlier.get(id) ?? []), this.first[id], this.last[id]];
  }
}
