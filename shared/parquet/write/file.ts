import { writeBloomFilter } from "hyparquet-writer/src/bloom.js";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import type { ColumnKind } from "../../model/columns/rows.js";
import { sha256 } from "../../model/objects.js";
import { CANONICAL_TABLES, SCHEMA_VERSION } from "../../model/tables.js";
import { MAGIC } from "../read/engine.js";
import { type ChunkMetadata, SCHEMA_KEY, type SchemaElement, schemaElement } from "../schema.js";
import type { Page, PagedColumn } from "./pages.js";
import { readEncodedPart } from "./part-format.js";

export interface WrittenPart {
  bytes: Uint8Array;
  sha256: string;
}

type PageHeader = Parameters<typeof writePageHeader>[1];

/** A longer text's bound is cut, and rounded outwards. Polymarket's ids fit. */
const LONGEST_BOUND = 96;

/** It is used again for each file. */
const out = new ByteWriter();

/** Returns the size that the page would have if it were not compressed. */
function writePage(header: Omit<PageHeader, `${string}_size`>, { bytes, size }: Page): number {
  const start = out.offset;
  writePageHeader(out, { ...header, uncompressed_page_size: size, compressed_page_size: bytes.length });
  out.appendBytes(bytes);
  return out.offset - start - bytes.length + size;
}

const LEVEL_ENCODINGS = { definition_level_encoding: "RLE", repetition_level_encoding: "RLE" } as const;

function writeColumn({ name, type }: SchemaElement, rows: number, column: PagedColumn): ChunkMetadata {
  const { dictionary, data, encoding, nulls, range } = column;
  const start = BigInt(out.offset);
  let size = 0;
  if (dictionary) {
    const dictionary_page_header = { num_values: dictionary.values, encoding: "PLAIN" as const };
    size += writePage({ type: "DICTIONARY_PAGE", dictionary_page_header }, dictionary);
  }
  const data_page_offset = BigInt(out.offset);
  const data_page_header = { num_values: rows, encoding, ...LEVEL_ENCODINGS };
  size += writePage({ type: "DATA_PAGE", data_page_header }, data);
  return {
    type: type as ChunkMetadata["type"],
    path_in_schema: [name],
    encodings: [...new Set(["PLAIN", "RLE", encoding] as const)],
    codec: "ZSTD",
    num_values: BigInt(rows),
    total_uncompressed_size: BigInt(size),
    total_compressed_size: BigInt(out.offset) - start,
    dictionary_page_offset: dictionary && start,
    data_page_offset,
    // The older pair of bounds is compared as signed, which is right for whole numbers alone.
    statistics: {
      null_count: BigInt(nulls),
      ...(typeof range?.min === "number" && range),
      ...{ min_value: range?.min, max_value: range?.max },
    },
  };
}

/** The filters lie together before the footer, where a reader gets them with few requests. */
function writeFilters(chunks: ChunkMetadata[], columns: readonly PagedColumn[]): void {
  for (const [index, chunk] of chunks.entries()) {
    const { bloom } = columns[index];
    if (!bloom) continue;
    const start = out.offset;
    writeBloomFilter(out, bloom);
    chunk.bloom_filter_offset = BigInt(start);
    chunk.bloom_filter_length = out.offset - start;
  }
}

/** Writes one staged part as a Parquet file of one row group. The same part always gives the same bytes. */
export function writeParquet(encoded: Uint8Array): WrittenPart {
  const { table, rows, columns: encodedColumns } = readEncodedPart(encoded);
  const elements = Object.entries<ColumnKind>(CANONICAL_TABLES[table]).map(([name, kind]) => schemaElement(name, kind));
  out.offset = out.index = 0;
  out.appendBytes(MAGIC);
  const chunks = encodedColumns.map((column, index) => writeColumn(elements[index], rows, column));
  writeFilters(chunks, encodedColumns);
  const columns = chunks.map((meta_data) => ({ file_offset: 0n, meta_data }));
  const num_rows = BigInt(rows);
  const total_byte_size = chunks.reduce((sum, chunk) => sum + chunk.total_uncompressed_size, 0n);
  writeMetadata(
    out,
    {
      version: 2,
      schema: [{ name: "schema", num_children: elements.length }, ...elements],
      num_rows,
      // An empty table has a row group too. The library gives an empty list no type, which strict readers refuse.
      row_groups: [{ columns, num_rows, total_byte_size }],
      key_value_metadata: [{ key: SCHEMA_KEY, value: `${table}/${SCHEMA_VERSION}` }],
      created_by: "tickgate",
      metadata_length: 0,
    },
    LONGEST_BOUND,
  );
  out.appendBytes(MAGIC);
  const bytes = new Uint8Array(out.getBuffer());

  return { bytes, sha256: sha256(bytes) };
}
