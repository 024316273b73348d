import { readBloomFilter, sbbfContains } from "hyparquet/src/bloom.js";
import { parquetMetadata } from "hyparquet/src/metadata.js";
import { xxhash64 } from "hyparquet/src/xxhash.js";
import { viewOf } from "../../base/bytes.js";

/** What a canonical file's footer rules out, so that the file need not be decoded. */

const chunksOf = (bytes: Uint8Array, column: string) =>
  parquetMetadata(bytes).row_groups.map(
    ({ columns }) => columns.find(({ meta_data }) => meta_data?.path_in_schema[0] === column)?.meta_data,
  );

export function mayHoldInstrument(bytes: Uint8Array, instruments: readonly string[]): boolean {
  return chunksOf(bytes, "instrument").some((chunk) => {
    const offset = Number(chunk?.bloom_filter_offset);
    const filter = offset > 0 ? readBloomFilter({ view: viewOf(bytes), offset }) : undefined;
    return !filter || instruments.some((name) => sbbfContains(filter.blocks, xxhash64(Buffer.from(name))));
  });
}

/** An opening book has `source_line` 0. */
export const mayHoldOpenings = (bytes: Uint8Array): boolean =>
  chunksOf(bytes, "source_line").some((chunk) => !(Number(chunk?.statistics?.min_value) > 0));
