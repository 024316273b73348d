import { grown } from "../../../base/bytes.js";

const [HEAD, TAIL, LENGTH, ENDS] = [0, 1, 2, 3];
const [NEXT, WIDTH] = [4, 5];

/** A queue for each instrument, of a time and three more numbers. With an object for each, memory is the bottleneck. */
export class Queues {
  numbers = new Float64Array(64 * WIDTH);
  private ends = new Int32Array(0);
  /** Entries are used again, the last freed first. Place 0 stands for none. */
  private free = 0;
  private used = WIDTH;

  reserve(instruments: number): void {
    this.ends = grown(this.ends, ENDS * instruments);
  }

  length(id: number): number {
    return this.ends[ENDS * id + LENGTH];
  }

  /** The time of the oldest entry, which is infinite while there is none. */
  oldest(id: number): number {
    return this.length(id) > 0 ? this.numbers[this.ends[ENDS * id + HEAD]] : Number.POSITIVE_INFINITY;
  }

  push(id: number, time: number, a: number, b: number, c: number): void {
    const at = this.free || this.used;
    if (at === this.free) this.free = this.numbers[at + NEXT] | 0;
    else this.used += WIDTH;
    if (this.used > this.numbers.length) this.numbers = grown(this.numbers, this.used);
    const { numbers, ends } = this;
    numbers[at] = time;
    numbers[at + 1] = a;
    numbers[at + 2] = b;
    numbers[at + 3] = c;
    if (ends[ENDS * id + LENGTH]++ === 0) ends[ENDS * id + HEAD] = at;
    else numbers[ends[ENDS * id + TAIL] + NEXT] = at;
    ends[ENDS * id + TAIL] = at;
  }

  /** Takes the oldest entry off, and returns where it lies in `numbers` until the next `push`. */
  shift(id: number): number {
    const { numbers, ends } = this;
    const at = ends[ENDS * id + HEAD];
    ends[ENDS * id + HEAD] = numbers[at + NEXT];
    ends[ENDS * id + LENGTH]--;
    numbers[at + NEXT] = this.free;
    this.free = at;
    return at;
  }
}
