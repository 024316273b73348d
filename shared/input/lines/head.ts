import { bufferOf } from "../../base/bytes.js";
import { LEAST_MEAN_LINE_BYTES } from "../../model/limits.js";
import { readBytes } from "../../model/objects.js";
import type { ObjectInfo, ObjectReader } from "../../model/store.js";
import { NEWLINE } from "../json/tokens.js";
import { DAMAGE_MARK, DamagedFile } from "./damage.js";
import { inflate } from "./decompress.js";

const HEAD_LINES = 100;
/** A recorder's first lines can be REST answers of several megabytes. */
const HEAD_BYTES = 2 ** 24;
const SAMPLE_BYTES = 2 ** 14;

/** An object in ranges that grow from `first` bytes to `largest`. No request stays open between two of them. */
export async function* inRanges(
  store: ObjectReader,
  object: ObjectInfo,
  first: number,
  largest: number,
): AsyncGenerator<Uint8Array> {
  for (let start = 0, bytes = first; start < object.size; start += bytes, bytes = Math.min(largest, 4 * bytes)) {
    const end = Math.min(object.size, start + bytes);
    // A copy, since the store's own buffer is large, and is held for as long as its chunk is.
    yield await readBytes(store, object, { start, end });
  }
}

/** A file's text, as far as it can be read. Damage is left to the pass that reads it all. */
async function* readableText(store: ObjectReader, object: ObjectInfo): AsyncGenerator<Buffer> {
  try {
    const chunks = inRanges(store, object, 2 ** 13, 2 ** 20);
    for await (const chunk of inflate({ chunks, store, object })) yield bufferOf(chunk);
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
  }
}

/** A file's first different lines that are not empty. A thin stream can begin with hours of one heartbeat. */
export async function readHead(
  store: ObjectReader,
  object: ObjectInfo,
  isEnough = (_lines: ReadonlySet<string>): boolean => false,
): Promise<string[]> {
  const lines = new Set<string>();
  let open: Buffer[] = [];
  let bytes = 0;
  const endLine = (): void => {
    const line = Buffer.concat(open).toString("utf8", 0, HEAD_BYTES).replace(DAMAGE_MARK, "").trim();
    if (line) lines.add(line);
    open = [];
  };
  const isFull = (): boolean => lines.size === HEAD_LINES || bytes >= HEAD_BYTES || isEnough(lines);
  for await (const chunk of readableText(store, object)) {
    for (let start = 0, end = 0; start < chunk.length && !isFull(); start = end) {
      end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      open.push(Buffer.from(chunk.subarray(start, end)));
      // Blank lines count for more than their one byte, so that a file of them ends this soon.
      bytes += Math.max(end - start, LEAST_MEAN_LINE_BYTES);
      if (chunk[end - 1] === NEWLINE) endLine();
    }
    if (isFull()) break;
  }
  endLine();
  return [...lines];
}

/** The last few whole lines of each chunk of a file's text. */
export async function* sampledLines(store: ObjectReader, object: ObjectInfo): AsyncGenerator<string[]> {
  for await (const chunk of readableText(store, object))
    yield chunk
      .toString("utf8", Math.max(0, chunk.length - SAMPLE_BYTES))
      .split("\n")
      .slice(1, -1);
}
