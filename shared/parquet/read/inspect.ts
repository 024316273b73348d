import { parquetMetadata } from "hyparquet/src/metadata.js";
import { messageOf } from "../../base/errors.js";
import { sha256 } from "../../model/objects.js";
import { Digest } from "../digest.js";
import { SCHEMA_KEY } from "../schema.js";
import { reuseScratch, scratch, scratchBytes } from "../scratch.js";
import type { Column } from "../values.js";
import { bitAt, type ChunkColumn, chunksOf } from "./chunk.js";
import { readTable } from "./engine.js";

/** What a canonical file holds, by decoding all of it with a reader that shares no code with its writer. */
export type PartInspection =
  | {
      sha256: string;
      rows: number;
      digest: string;
      columns: string[];
      table: string | undefined;
      version: string | undefined;
    }
  | { sha256: string; unreadable: string };

const CHUNK_ROWS = 2 ** 14;

/** A value for each row, whatever lies under the nulls. A text's is its row. */
function wordsOf({ format, length, values }: ChunkColumn): Int32Array {
  if (format !== "b" && format !== "u") return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
  const words = scratch(length);
  for (let row = 0; row < length; row++) words[row] = format === "u" ? row : bitAt(values as Uint8Array, row);
  return words;
}

/** Moves the values together, in place. */
function withoutNulls(words: Int32Array, width: number, validity: Uint8Array, levels: Uint8Array): Int32Array {
  let out = 0;
  for (let row = 0, from = 0; row <= levels.length; row++) {
    if (row < levels.length && bitAt(validity, row) === 1) continue;
    if (row > from) words.copyWithin(out, from * width, row * width);
    out += (row - from) * width;
    from = row + 1;
    if (row < levels.length) levels[row] = 0;
  }
  return words.subarray(0, out);
}

function columnOf(read: ChunkColumn): Column | undefined {
  const { length, nullCount, validity, format, values, offsets } = read;
  if (nullCount === length) return undefined;
  const [all, levels] = [wordsOf(read), scratchBytes(length).fill(1)];
  const width = all.length / length;
  const words = nullCount > 0 ? withoutNulls(all, width, validity, levels) : all;
  return { levels, words, width, texts: format === "u" ? { offsets, bytes: values as Uint8Array } : undefined };
}

/** `bytes` is the whole of its buffer. */
export function inspectParquet(bytes: Uint8Array): PartInspection {
  const checksum = sha256(bytes);
  try {
    const { schema, key_value_metadata } = parquetMetadata(bytes.buffer as ArrayBuffer);
    const columns = schema.slice(1).map(({ name }) => name);
    const [table, version] = key_value_metadata?.find(({ key }) => key === SCHEMA_KEY)?.value?.split("/") ?? [];
    const digest = new Digest();
    let rows = 0;
    for (const chunk of chunksOf(readTable(bytes, { batchSize: CHUNK_ROWS }, (decoded) => decoded.intoFFI()))) {
      for (const [index, name] of columns.entries()) {
        reuseScratch();
        digest.add(name, chunk.rows, columnOf(chunk.column(index)));
      }
      rows += chunk.rows;
    }
    return { sha256: checksum, rows, digest: String(digest), columns, table, version };
  } catch (error) {
    return { sha256: checksum, unreadable: messageOf(error) };
  }
}
