import { crc32, deflateRawSync } from "node:zlib";
import { bufferOf, FACTOR, hashBytes, viewOf } from "../base/bytes.js";
import type { PackedNames } from "../model/columns/names.js";
import { sha256 } from "../model/objects.js";
import { scratch, scratchBytes } from "./scratch.js";
import type { Column } from "./values.js";

// zlib looks for the processor's CRC instructions only when it starts a stream. Without them it is six times slower.
deflateRawSync("");

/** A text is hashed once, however many rows have it. */
function textHashes(ids: Int32Array, { offsets, bytes }: PackedNames): Int32Array {
  const [ofText, ofRow] = [scratch(offsets.length - 1), scratch(ids.length)];
  const view = viewOf(bytes);
  for (let id = 0; id < ofText.length; id++) ofText[id] = hashBytes(view, offsets[id], offsets[id + 1], FACTOR);
  for (let n = 0; n < ids.length; n++) ofRow[n] = ofText[ids[n]];
  return ofRow;
}

/** A checksum of every value and every null. A table gives the same one before and after Parquet, however encoded. */
export class Digest {
  private readonly sums: Record<string, { levels: number; values: number }> = {};

  /** Adds a column's next rows. With no `column`, they are all null. */
  add(name: string, rows: number, column: Column | undefined): void {
    // An empty run would make zlib start a checksum again.
    if (rows === 0) return;
    this.sums[name] ??= { levels: 0, values: 0 };
    const sums = this.sums[name];
    sums.levels = crc32(column?.levels ?? scratchBytes(rows).fill(0), sums.levels);
    if (!column?.words.length) return;
    sums.values = crc32(bufferOf(column.texts ? textHashes(column.words, column.texts) : column.words), sums.values);
  }

  toString(): string {
    return sha256(JSON.stringify(this.sums));
  }
}
