/**
 * Shared memory, which a worker thread can read without a copy. It takes only the pages that are written, and is used
 * again, since the collector frees it late. There are never more buffers than were once in use together.
 */
export class BufferPool {
  private readonly spare: Buffer[] = [];

  constructor(readonly bytes: number) {}

  take(): Buffer {
    return this.spare.pop() ?? Buffer.from(new SharedArrayBuffer(this.bytes));
  }

  /** Does nothing with a buffer of another size. */
  give({ buffer }: Buffer): void {
    if (buffer.byteLength === this.bytes) this.spare.push(Buffer.from(buffer));
  }
}
