import { DefaultSerializer } from "node:v8";
import { crc32 } from "node:zlib";
import { expectReleases, releaseBuffer } from "../../base/release.js";
import type { ColumnKind } from "../../model/columns/rows.js";
import type { Part } from "../../model/part.js";
import { CANONICAL_TABLES } from "../../model/tables.js";
import { Digest } from "../digest.js";
import { schemaElement } from "../schema.js";
import { reuseScratch } from "../scratch.js";
import { columnOf } from "../values.js";
import { encodeColumn } from "./encodings.js";
import { compressorLoaded, pagesOf } from "./pages.js";
import { type Header, PART_FORMAT } from "./part-format.js";

/** A part as validate hands it to normalize: a header, and then each column as compressed pages. */
export interface EncodedPart {
  bytes: Uint8Array;
  crc32: number;
  /** Of the values, before they were encoded. */
  digest: string;
}

export async function encodePart(part: Part): Promise<EncodedPart> {
  await compressorLoaded;
  expectReleases();
  const { table, rows } = part;
  const digest = new Digest();
  const out = new DefaultSerializer();
  out.writeHeader();
  out.writeValue({ format: PART_FORMAT, table, rows: rows.length } satisfies Header);
  for (const [name, kind] of Object.entries<ColumnKind>(CANONICAL_TABLES[table])) {
    reuseScratch();
    const column = columnOf(part, name, kind);
    digest.add(name, rows.length, column);
    const isText = schemaElement(name, kind).type === "BYTE_ARRAY";
    const pages = pagesOf(name, isText, encodeColumn(kind, rows.length, column));
    out.writeValue(pages);
    releaseBuffer(pages.data.bytes);
  }
  const bytes = out.releaseBuffer();
  return { bytes, crc32: crc32(bytes), digest: String(digest) };
}
