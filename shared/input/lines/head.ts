import { readBytes } from "../../model/objects.js";
import type { ObjectInfo, ObjectReader } from "../../model/store.js";
import { NEWLINE } from "../json/tokens.js";
import { DamagedFile } from "./damage.js";
import { inflate } from "./decompress.js";

const HEAD_LINES = 100;
/** A recorder's first lines can be REST answers of several megabytes. */
const HEAD_BYTES = 2 ** 24;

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

/** A file's first lines that are not empty. Damage is left to the pass that reads it all. */
export async function readHead(store: ObjectReader, object: ObjectInfo): Promise<string[]> {
  const chunks: Buffer[] = [];
  let [lines, bytes] = [0, 0];
  try {
    for await (const chunk of inflate(inRanges(store, object, 2 ** 13, 2 ** 20), object.size)) {
      let end = 0;
      while (lines < HEAD_LINES && end < chunk.length) {
        end = chunk.indexOf(NEWLINE, end) + 1 || chunk.length;
        if (chunk[end - 1] === NEWLINE) lines++;
      }
      chunks.push(Buffer.from(chunk.subarray(0, end)));
      bytes += end;
      if (lines === HEAD_LINES || bytes >= HEAD_BYTES) break;
    }
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
  }
  const text = Buffer.concat(chunks).toString("utf8", 0, HEAD_BYTES);
  return text.split("\n").flatMap((line) => line.trim() || []);
}
