import { appendFileSync } from "node:fs";
import { promisify } from "node:util";
import { constants, crc32, deflateRaw } from "node:zlib";
import { release } from "../../base/release.js";

const deflate = promisify(deflateRaw);

/** An empty last block. */
const END = Buffer.of(3, 0);
const MOST_WAITING = 2 ** 23;

/** The pieces of all files that are being compressed, on Node's own threads. */
export class Compressor {
  private readonly jobs: { size: number; done: Promise<void> }[] = [];
  private waiting = 0;

  add(size: number, done: Promise<void>): void {
    // It is awaited in its turn.
    done.catch(() => {});
    this.jobs.push({ size, done });
    this.waiting += size;
  }

  /** Waits until at most this many bytes are left to do. */
  async drain(most = MOST_WAITING): Promise<void> {
    while (this.jobs.length > 0 && this.waiting > most) {
      await this.jobs[0].done;
      this.waiting -= this.jobs.shift()?.size ?? 0;
    }
  }

  /** Resolves when nothing more will be written, whatever became of it. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.jobs.map(({ done }) => done));
  }
}

/**
 * One deflate stream at the end of a file. Each piece is compressed alone and ends on a byte, so that an open stream
 * holds neither a file handle nor a compressor's memory. Some readers stop after the first of several gzip members.
 */
export class DeflateStream {
  size = 0;
  crc = 0;
  private last: Promise<void> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly compressor: Compressor,
  ) {}

  /** Takes the bytes' memory, and frees it. */
  write(bytes: Buffer): void {
    const { length } = bytes;
    this.size += length;
    this.crc = crc32(bytes, this.crc);
    const options = { level: 1, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 1024 + (length >> 1) };
    this.last = Promise.all([deflate(bytes, options), this.last]).then(([packed]) => {
      release(bytes.buffer);
      appendFileSync(this.path, packed);
    });
    this.compressor.add(length, this.last);
  }

  async end(): Promise<void> {
    await this.last;
    appendFileSync(this.path, END);
  }
}
