import { BufferPool } from "../../base/buffer-pool.js";
import { copyInto } from "../../base/bytes.js";
import { MAX_LINE_BYTES } from "../../model/limits.js";
import { NEWLINE, PADDING } from "../json/tokens.js";
import { DamagedFile } from "./damage.js";
import { inflate, type Room, type Stored } from "./decompress.js";

export const BLOCK_BYTES = 2 ** 22;

/** Files that are read side by side have smaller blocks, so that together they take no more memory. */
export const SMALL_BLOCK_BYTES = 2 ** 17;

/** Text is unpacked in place, and runs on past the end of its block. */
const blockBuffers = new BufferPool(2 * BLOCK_BYTES);
const smallBuffers = new BufferPool(SMALL_BLOCK_BYTES + PADDING);

/** Whole lines, in shared memory. */
export interface Block {
  bytes: Buffer;
  length: number;
  /** Whether no later block lies in the same pooled buffer. */
  isLast: boolean;
  /** The file ends here with no newline, so one was added. */
  isOpen?: boolean;
}

/** For each block in turn, once nothing reads it. */
export function recycle({ bytes, isLast }: Block): void {
  if (isLast) for (const buffers of [blockBuffers, smallBuffers]) buffers.give(bytes);
}

/** Cuts text into blocks. Where the cuts fall depends on the text alone, not on how it arrived. */
class Cutter {
  /** A pooled buffer from the open block on, with text up to `filled`. */
  private bytes: Buffer;
  private filled = 0;
  private capacity: number;

  constructor(
    private readonly usual: number,
    private readonly buffers: BufferPool,
  ) {
    this.bytes = buffers.take();
    this.capacity = usual;
  }

  readonly room: Room = () => ({
    memory: this.bytes.subarray(this.filled, -PADDING),
    wanted: this.capacity - this.filled,
  });

  *add(chunk: Uint8Array): Generator<Block> {
    if (chunk.buffer === this.bytes.buffer) {
      this.filled += chunk.length;
      return yield* this.cut();
    }
    for (let at = 0; at < chunk.length; ) {
      const piece = chunk.subarray(at, at + this.capacity - this.filled);
      copyInto(this.bytes, this.filled, piece);
      this.filled += piece.length;
      at += piece.length;
      yield* this.cut();
    }
  }

  *finish(): Generator<Block> {
    yield* this.cut();
    const { bytes } = this;
    const isOpen = this.filled > 0 && bytes[this.filled - 1] !== NEWLINE;
    if (isOpen) bytes[this.filled++] = NEWLINE;
    if (this.filled > 0) yield { bytes, length: this.filled, isLast: true, isOpen };
    // A pooled buffer that no block lies in is free at once.
    else if (bytes.byteOffset === 0) this.buffers.give(bytes);
  }

  private *cut(): Generator<Block> {
    while (this.filled >= this.capacity) {
      const { bytes, filled, capacity } = this;
      const length = bytes.lastIndexOf(NEWLINE, capacity - 1) + 1;
      const begun = capacity - length;
      if (begun >= MAX_LINE_BYTES) {
        this.filled = 0;
        throw new DamagedFile(`a line is over the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`);
      }
      this.capacity = Math.min(MAX_LINE_BYTES, Math.max(this.usual, 2 * begun));
      this.filled = filled - length;
      const needed = Math.max(this.capacity, this.filled) + this.buffers.bytes - this.usual;
      const isLast = length + needed > bytes.length;
      this.bytes = bytes.subarray(length);
      if (isLast) {
        this.bytes = needed === this.buffers.bytes ? this.buffers.take() : Buffer.from(new SharedArrayBuffer(needed));
        copyInto(this.bytes, 0, bytes.subarray(length, filled));
      }
      if (length > 0) yield { bytes, length, isLast };
    }
  }
}

/** A stored file's text, in blocks. */
export async function* blocksOf(stored: Stored, isSmall = false): AsyncGenerator<Block> {
  const cutter = isSmall ? new Cutter(SMALL_BLOCK_BYTES, smallBuffers) : new Cutter(BLOCK_BYTES, blockBuffers);
  const texts = isSmall ? inflate(stored, SMALL_BLOCK_BYTES / 16) : inflate(stored, undefined, cutter.room);
  try {
    for await (const chunk of texts) yield* cutter.add(chunk);
  } catch (error) {
    if (error instanceof DamagedFile) yield* cutter.finish();
    throw error;
  }
  yield* cutter.finish();
}
