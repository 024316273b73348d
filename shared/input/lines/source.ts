import { randomUUID } from "node:crypto";
import type { SourceBatch } from "../../model/batch.js";
import type { FileFault } from "../listing/recording.js";
import type { DataFile, SourceRequest } from "../source.js";
import { FileLines, type Pass } from "./file.js";
import { mergeByTime } from "./merge.js";
import { seriesOf } from "./series.js";
import { SocketWatch } from "./sockets.js";
import type { Surveyed } from "./survey.js";

/** Gunzip is serial within a file, so several files are open at once. This bounds the memory in use. */
const filesAhead = (threads: number): number => Math.min(8, Math.max(2, threads + 1));

/** For a merge. Where blocks are cut must not follow from the number of threads, so this is fixed. */
const MERGED_AHEAD = 3;

/** Passes batches on, and then marks each file whose lines did not come in one stretch, in its turn. */
async function* markingMerged(
  batches: AsyncIterable<SourceBatch>,
  files: readonly DataFile[],
): AsyncGenerator<SourceBatch> {
  // For a file in one stretch, how many lines came before it.
  const offsets = new Float64Array(files.length).fill(-1);
  let total = 0;
  for await (const batch of batches) {
    const {
      length,
      arrays: { file, number },
    } = batch.tables.lines;
    for (let line = 0; line < length; line++) {
      const offset = ++total - number[line];
      if (number[line] === 1) offsets[file[line]] = offset;
      else if (offsets[file[line]] !== offset) offsets[file[line]] = -1;
    }
    yield batch;
  }
  let before = 0;
  for (const [index, file] of files.entries()) {
    if (file.lines > 0 && offsets[index] !== before) file.isMerged = true;
    before += file.lines;
  }
}

/** Raw lines in recorded order. Faults that only the whole of them shows are added to `faults`. */
export async function* readRawLines(
  request: SourceRequest,
  surveyed: readonly Surveyed[],
  faults: FileFault[],
): AsyncGenerator<SourceBatch> {
  const series = await seriesOf(surveyed);
  const pass: Pass = { ...request, id: randomUUID() };
  const mostOpen = series.length === 1 ? filesAhead(request.workers.threads) : MERGED_AHEAD;
  const sockets = new SocketWatch(request.venue);
  const waiting = new Set(
    series.length === 1
      ? series[0].files
      : series.flatMap(({ files }) => files).sort((a, b) => (a.first || 0) - (b.first || 0)),
  );
  const [ahead, reading] = [new Map<Surveyed, FileLines>(), new Set<FileLines>()];

  async function* batchesOf(files: readonly Surveyed[]): AsyncGenerator<SourceBatch> {
    for (const file of files) {
      const lines = ahead.get(file) ?? new FileLines(file, pass, reading.size >= MERGED_AHEAD);
      reading.add(lines);
      ahead.delete(file);
      waiting.delete(file);
      for (const next of waiting) {
        if (ahead.size + reading.size >= mostOpen) break;
        const last = [...ahead.values()].at(-1) ?? lines;
        ahead.set(next, last.precede(new FileLines(next, pass)));
        waiting.delete(next);
      }
      for await (const batch of lines.batches()) {
        sockets.add(batch, file.file.name);
        yield batch;
      }
      reading.delete(lines);
    }
  }

  try {
    const merged = series.map(({ first, files }) => ({ first, batches: batchesOf(files) }));
    yield* markingMerged(merged.length === 1 ? merged[0].batches : mergeByTime(merged), request.files);
    if (sockets.fault) faults.push(sockets.fault);
  } finally {
    await Promise.all([...ahead.values(), ...reading].map((lines) => lines.stop()));
  }
}
