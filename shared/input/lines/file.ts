import { createHash } from "node:crypto";
import { BufferPool } from "../../base/buffer-pool.js";
import { reusable } from "../../base/bytes.js";
import { ReadAhead } from "../../base/read-ahead.js";
import { EMPTY, type SourceBatch } from "../../model/batch.js";
import type { ColumnArray } from "../../model/columns/rows.js";
import type { DecodedLines } from "../decode/line-decoder.js";
import type { DataFile, SourceRequest } from "../source.js";
import { decodeLinesTask } from "../tasks.js";
import { BLOCK_BYTES, type Block, blocksOf, recycle, SMALL_BLOCK_BYTES } from "./blocks.js";
import { DamagedFile, type DamageKind } from "./damage.js";
import { inRanges } from "./head.js";
import type { Surveyed } from "./survey.js";

/** How many of a file's blocks are decompressed ahead of the decoders. */
const BLOCKS_AHEAD = 2;
/** How many the decoders have in hand. */
const decodedAhead = (threads: number): number => 4 + threads;

/** For a block's columns. */
const outputs = new BufferPool(3 * BLOCK_BYTES);
const smallOutputs = new BufferPool(3 * SMALL_BLOCK_BYTES);

export interface Pass extends Omit<SourceRequest, "files"> {
  /** Tells one pass over a recording from the next. */
  id: string;
}

export type FileBatch = SourceBatch & DecodedLines & { block: Block };

interface Decoding {
  block: Block;
  output: Buffer;
  batch: Promise<DecodedLines>;
}

async function* storedBytes(
  file: DataFile,
  { store, checksums, onRead }: Pass,
  isCrowded: boolean,
): AsyncGenerator<Uint8Array> {
  const hash = checksums ? createHash("sha256") : undefined;
  const chunks = isCrowded ? inRanges(store, file.object, 2 ** 16, 2 ** 19) : store.read(file.object);
  for await (const chunk of chunks) {
    hash?.update(chunk);
    onRead(chunk.length);
    yield chunk;
  }
  if (hash) file.sha256 = hash.digest("hex");
}

/**
 * One file's batches. It starts to be decompressed as soon as this is made. Its blocks are decoded only in their turn,
 * since a thread that decoded a later file's would keep the reader waiting.
 */
export class FileLines {
  /** That of the file's `damage`, once it has been read. */
  damageKind: DamageKind | undefined;
  /** Undefined until all of the file is in the decoders' hands, or its reader has stopped. */
  private phase: "handed" | "stopped" | undefined;
  private next: FileLines | undefined;
  private readonly blocks: ReadAhead<Block>;
  private decoding: ReadAhead<Decoding> | undefined;
  private readonly outputs: BufferPool;

  constructor(
    private readonly surveyed: Surveyed,
    private readonly pass: Pass,
    /** So many files are open at once that each must take little memory, and hold no request open. */
    private readonly isCrowded = false,
  ) {
    const { file } = surveyed;
    const stored = { chunks: storedBytes(file, pass, isCrowded), store: pass.store, object: file.object };
    this.blocks = new ReadAhead(blocksOf(stored, isCrowded), isCrowded ? 1 : BLOCKS_AHEAD);
    this.outputs = isCrowded ? smallOutputs : outputs;
  }

  /** A batch holds until the next one is asked for. */
  async *batches(): AsyncGenerator<FileBatch> {
    const { file, index } = this.surveyed;
    const [numbers, indices] = [reusable(Float64Array), reusable(Int32Array)];
    let lastTime = Number.NaN;
    for await (const { block, output, batch } of this.start()) {
      const decoded = await batch;
      const { length, arrays } = decoded.tables.lines;
      arrays.number = numbers(length);
      arrays.file = indices(length).fill(index);
      countLines(file, arrays.number, arrays.class);
      if (arrays.is_connect) dropEarlierConnects(arrays.is_connect, arrays.ts_recv, lastTime);
      lastTime = arrays.ts_recv[length - 1];
      yield Object.assign(decoded, {
        block,
        text: (start: number, end: number) => block.bytes.toString("utf8", start, end),
      });
      recycle(block);
      this.outputs.give(output);
      if (decoded.damage === undefined) continue;
      await this.stop();
      file.damage = decoded.damage;
      this.damageKind = "refused";
      return;
    }
  }

  /** Has `next` decoded as soon as all of this file is in the decoders' hands. */
  precede(next: FileLines): FileLines {
    this.next = next;
    if (this.phase === "handed") next.start();
    return next;
  }

  async stop(): Promise<void> {
    this.phase = "stopped";
    await this.decoding?.stop();
    await this.blocks.stop();
  }

  private start(): ReadAhead<Decoding> {
    this.decoding ??= new ReadAhead(this.decode(), this.isCrowded ? 1 : decodedAhead(this.pass.workers.threads));
    return this.decoding;
  }

  private async *decode(): AsyncGenerator<Decoding> {
    const { file, envelope, instrument } = this.surveyed;
    const { venue, workers, sampleLimit, id } = this.pass;
    try {
      for await (const block of this.blocks) {
        const output = this.outputs.take();
        const { bytes, length } = block;
        const input = {
          feed: venue.feed,
          envelope,
          instrument,
          pass: id,
          sampleLimit,
          bytes,
          length,
          output: output.buffer as SharedArrayBuffer,
        };
        const batch = envelope.given
          ? decodeLinesTask.perform(input, venue).then(({ result }) => result)
          : workers.run(decodeLinesTask, input);
        // It is awaited in its turn, unless the reader has already stopped for another error.
        batch.catch(() => {});
        yield { block, output, batch };
      }
      const codec = file.object.size === 0 && /\.(gz|zst)$/.exec(file.name)?.[1];
      if (codec) throw new DamagedFile(`the ${codec === "gz" ? "gzip" : "zstd"} file has no bytes`, "cut");
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error;
      file.damage = error.message;
      this.damageKind = error.kind;
    }
    this.phase ??= "handed";
    if (this.next && !this.next.phase) this.next.start();
  }
}

/** cryptofeed's converter lays connections end to end. One that began before the lines above it did not break them. */
function dropEarlierConnects(connects: ColumnArray, times: ColumnArray, lastTime: number): void {
  for (let line = 0, last = lastTime; line < connects.length; line++) {
    if (connects[line] === 1 && times[line] < last) connects[line] = 0;
    if (times[line] > 0) last = times[line];
  }
}

/** Gives each line its number in its file. */
function countLines(file: DataFile, numbers: ColumnArray, classes: ColumnArray): void {
  let empty = 0;
  for (let line = 0; line < numbers.length; line++) {
    numbers[line] = file.lines + line + 1;
    if (classes[line] === EMPTY) empty++;
  }
  file.lines += numbers.length;
  file.records += numbers.length - empty;
}
