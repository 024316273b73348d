import { xxhash64 } from "hyparquet/src/xxhash.js";
import { createBloomFilter, sbbfInsert } from "hyparquet-writer/src/bloom.js";
import { bufferOf } from "../../base/bytes.js";
import type { EncodedValues } from "./encodings.js";

/** A file holds a stretch of time, so its least and greatest names say little. These columns get a Bloom filter too. */
export const FILTERED_COLUMNS = ["instrument", "market"];

/** A large day has a thousand files, and a query should open about one of them in vain. */
const FALSE_POSITIVES = 0.001;

/** The library hashes with BigInt, and the same names come in file after file. */
const hashes = new Map<string, bigint>();
const MOST_HASHES = 2 ** 16;

/** The filter of a dictionary page's texts, each of which follows its length. */
export function bloomOf({ size, bytes }: NonNullable<EncodedValues["dictionary"]>): Uint32Array {
  const [blocks, page] = [createBloomFilter(size, FALSE_POSITIVES), bufferOf(bytes)];
  if (hashes.size > MOST_HASHES) hashes.clear();
  for (let start = 4, end = 0; end < page.length; start = end + 4) {
    end = start + page.readUInt32LE(end);
    const key = page.toString("latin1", start, end);
    const hash = hashes.get(key) ?? xxhash64(page.subarray(start, end));
    hashes.set(key, hash);
    sbbfInsert(blocks, hash);
  }
  return blocks;
}
