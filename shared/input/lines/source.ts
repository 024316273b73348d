import { createHash, randomUUID } from "node:crypto";
import { BufferPool } from "../../base/buffer-pool.js";
import { reusable } from "../../base/bytes.js";
import { ReadAhead } from "../../base/read-ahead.js";
import { type DecodedBatch, EMPTY, type SourceBatch } from "../../model/batch.js";
import type { Recorder } from "../../model/recorder.js";
import type { DataFile, SourceRequest } from "../source.js";
import { decodeLinesTask } from "../tasks.js";
import { BLOCK_BYTES, type Block, blocksHere, blocksOf, recycle } from "./blocks.js";
import { DamagedFile } from "./decompress.js";

/** Gunzip is serial within a file, so several files are open at once. Together these bound the memory in use. */
const filesAhead = (threads: number): number => Math.min(8, Math.max(2, threads + 1));
const BLOCKS_AHEAD = 4;

/** For a block's columns. */
const outputs = new BufferPool(3 * BLOCK_BYTES);

interface Decoding {
  block: Block;
  output: Buffer;
  batch: Promise<DecodedBatch>;
}

async function* storedBytes(file: DataFile, { store, checksums, onRead }: SourceRequest): AsyncGenerator<Uint8Array> {
  const hash = checksums ? createHash("sha256") : undefined;
  for await (const chunk of store.read(file.object)) {
    hash?.update(chunk);
    onRead(chunk.length);
    yield chunk;
  }
  if (hash) file.sha256 = hash.digest("hex");
}

async function* decodeFile(
  file: DataFile,
  request: SourceRequest,
  recorder: string,
  pass: string,
): AsyncGenerator<Decoding> {
  const { venue, workers, sampleLimit } = request;
  const blocks = (workers.threads > 2 ? blocksOf : blocksHere)(storedBytes(file, request), file.object.size);
  try {
    for await (const block of blocks) {
      const output = outputs.take();
      const batch = workers.run(decodeLinesTask, {
        feed: venue.feed,
        recorder,
        pass,
        sampleLimit,
        ...block,
        output: output.buffer as SharedArrayBuffer,
      });
      // It is awaited in its turn, unless the reader has already stopped for another error.
      batch.catch(() => {});
      yield { block, output, batch };
    }
    if (file.object.size === 0 && file.name.endsWith(".gz")) file.damage = "the gzip file has no bytes";
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
    file.damage = error.message;
  }
}

/** Gives each line of a batch its file and its number there, and counts them. */
function linePlacer(): (batch: DecodedBatch, file: DataFile, index: number) => void {
  const [numbers, indices] = [reusable(Float64Array), reusable(Int32Array)];
  return ({ tables: { lines } }, file, index) => {
    const { length, arrays } = lines;
    arrays.number = numbers(length);
    arrays.file = indices(length).fill(index);
    let empty = 0;
    for (let line = 0; line < length; line++) {
      arrays.number[line] = file.lines + line + 1;
      if (arrays.class[line] === EMPTY) empty++;
    }
    file.lines += length;
    file.records += length - empty;
  };
}

/** Raw venue frames, one a line. Blocks are decoded in parallel and handed on in order. */
export async function* readRawLines(request: SourceRequest, recorder: Recorder): AsyncGenerator<SourceBatch> {
  const pass = randomUUID();
  const { files, workers } = request;
  const placeLines = linePlacer();
  const open: ReadAhead<Decoding>[] = [];
  try {
    for (const [index, file] of files.entries()) {
      for (const next of files.slice(index + open.length, index + filesAhead(workers.threads))) {
        open.push(new ReadAhead(decodeFile(next, request, recorder.name, pass), BLOCKS_AHEAD));
      }
      for await (const { block, output, batch } of open[0]) {
        const decoded = await batch;
        placeLines(decoded, file, index);
        yield Object.assign(decoded, {
          text: (start: number, end: number) => block.bytes.toString("utf8", start, end),
        });
        recycle(block);
        outputs.give(output);
        if (decoded.damage === undefined) continue;
        await open[0].stop();
        file.damage = decoded.damage;
        break;
      }
      open.shift();
    }
  } finally {
    await Promise.all(open.map((file) => file.stop()));
  }
}
