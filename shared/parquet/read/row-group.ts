import type { ColumnMetaData, FileMetaData, RowGroup, SchemaElement } from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { messageOf } from "../../base/errors.js";
import { clipped } from "../../base/wording.js";
import { joined } from "../../model/objects.js";
import type { ByteRange, ObjectInfo, ObjectReader } from "../../model/store.js";
import { MAGIC } from "./engine.js";
import { MAX_EXPANDED_BYTES, MAX_ROW_GROUP_BYTES } from "./limits.js";
import { UnreadableParquet } from "./unreadable.js";

/** Some writers put 0 for a dictionary that is not there. */
const startOf = (chunk: ColumnMetaData): number => Number(chunk.dictionary_page_offset || chunk.data_page_offset);

function rangeOf(chunks: readonly ColumnMetaData[], object: ObjectInfo): ByteRange {
  const start = Math.min(...chunks.map(startOf));
  const end = Math.max(...chunks.map((chunk) => startOf(chunk) + Number(chunk.total_compressed_size)));
  if (!(start >= MAGIC.length && start < end && end <= object.size))
    throw new Error("a row group lies outside the file");
  return { start, end };
}

/** The footer's writer gives an integer's width the wrong Thrift type. The older annotation says the same. */
function withOlderIntegerType(element: SchemaElement): SchemaElement {
  const { logical_type } = element;
  if (logical_type?.type !== "INTEGER") return element;
  const converted_type = `${logical_type.isSigned ? "" : "U"}INT_${logical_type.bitWidth}`;
  return { ...element, logical_type: undefined, converted_type } as SchemaElement;
}

/**
 * A footer for this row group alone, moved to the start of a file. The writer's Arrow schema is left out, so that text
 * and numbers always decode to the same plain layouts, whichever program wrote them.
 */
function footerFor(metadata: FileMetaData, group: RowGroup, chunks: readonly ColumnMetaData[], start: number) {
  const moved = (offset: bigint): bigint => offset - BigInt(start - MAGIC.length);
  const columns = chunks.map((chunk) => {
    const { type, encodings, path_in_schema, codec, num_values, total_compressed_size, total_uncompressed_size } =
      chunk;
    const meta_data = {
      ...{ type, encodings, path_in_schema, codec, num_values, total_compressed_size, total_uncompressed_size },
      data_page_offset: moved(chunk.data_page_offset),
      dictionary_page_offset: chunk.dictionary_page_offset ? moved(chunk.dictionary_page_offset) : undefined,
    };
    return { file_offset: 0n, meta_data };
  });
  const { num_rows, total_byte_size } = group;
  const writer = new ByteWriter();
  writeMetadata(writer, {
    ...metadata,
    schema: metadata.schema.map(withOlderIntegerType),
    num_rows,
    row_groups: [{ columns, num_rows, total_byte_size }],
    key_value_metadata: undefined,
  } as Parameters<typeof writeMetadata>[1]);
  return new Uint8Array(writer.getBuffer());
}

/** A file of one row group and no nested column, with a footer that lists only some columns. The decoder reads all. */
export function withColumns(bytes: Uint8Array, metadata: FileMetaData, names: readonly string[]): Uint8Array {
  const [[root, ...elements], [group]] = [metadata.schema, metadata.row_groups];
  const isKept = (_: unknown, index: number): boolean => names.includes(elements[index].name);
  const chunks = group.columns.filter(isKept).map(({ meta_data }) => meta_data as ColumnMetaData);
  const schema = [{ ...root, num_children: chunks.length }, ...elements.filter(isKept)];
  return Buffer.concat([bytes, footerFor({ ...metadata, schema }, group, chunks, MAGIC.length), MAGIC]);
}

function plan(object: ObjectInfo, metadata: FileMetaData, group: RowGroup): { range: ByteRange; footer: Uint8Array } {
  try {
    const chunks = group.columns.map(({ meta_data }) => meta_data as ColumnMetaData);
    const range = rangeOf(chunks, object);
    return { range, footer: footerFor(metadata, group, chunks, range.start) };
  } catch (error) {
    throw new UnreadableParquet(`its footer is corrupt (${clipped(messageOf(error))})`);
  }
}

/** One row group as a Parquet file of its own. The decoder takes only whole files, and a file can be any size. */
export async function readRowGroup(
  store: ObjectReader,
  object: ObjectInfo,
  metadata: FileMetaData,
  group: RowGroup,
): Promise<Uint8Array> {
  const { range, footer } = plan(object, metadata, group);
  const size = range.end - range.start;
  if (size > MAX_ROW_GROUP_BYTES) {
    throw new UnreadableParquet(`a row group is over the limit of ${MAX_ROW_GROUP_BYTES / 2 ** 20} MiB`);
  }
  if (group.total_byte_size > MAX_EXPANDED_BYTES) {
    throw new UnreadableParquet(`a row group expands past the limit of ${MAX_EXPANDED_BYTES / 2 ** 20} MiB`);
  }
  async function* pieces(): AsyncGenerator<Uint8Array> {
    yield MAGIC;
    yield* store.read(object, range);
    yield* [footer, MAGIC];
  }
  return joined(pieces(), size + footer.length + 2 * MAGIC.length);
}
