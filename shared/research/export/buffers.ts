import { viewOf } from "../../base/bytes.js";

/** A buffer is passed on at this size. */
const FULL = 2 ** 18;
/** What all of an export's buffers may hold together. A day can have tens of thousands of files. */
const MOST_HELD = 2 ** 25;

const EMPTY = Buffer.alloc(0);

/** The bytes that are on their way to one file. Write at `length`, after `reserve`. */
export class Pending {
  bytes: Buffer = EMPTY;
  view = viewOf(EMPTY);
  length = 0;

  /** `pass` is given the bytes' memory to keep. */
  constructor(
    private readonly all: Buffers,
    private readonly pass: (bytes: Buffer) => void,
  ) {}

  reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const size = Math.min(FULL, 2 * this.bytes.length);
    if (this.bytes.length >= FULL) this.flush();
    const larger = Buffer.allocUnsafeSlow(Math.max(size, this.length + more));
    this.bytes.copy(larger, 0, 0, this.length);
    this.replace(larger);
  }

  flush(): void {
    const written = this.bytes.subarray(0, this.length);
    this.length = 0;
    this.replace(EMPTY);
    if (written.length > 0) this.pass(written);
  }

  private replace(bytes: Buffer): void {
    this.all.held += bytes.length - this.bytes.length;
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }
}

export class Buffers {
  held = 0;
  private readonly each: Pending[] = [];

  open(pass: (bytes: Buffer) => void): Pending {
    const pending = new Pending(this, pass);
    this.each.push(pending);
    return pending;
  }

  /** Call it between rows. It passes the largest buffers on, until the rest are well within the limit. */
  trim(): void {
    if (this.held <= MOST_HELD) return;
    for (const pending of this.each.toSorted((a, b) => b.bytes.length - a.bytes.length)) {
      if (this.held > MOST_HELD / 2) pending.flush();
    }
  }

  flush(): void {
    for (const pending of this.each) pending.flush();
  }
}
