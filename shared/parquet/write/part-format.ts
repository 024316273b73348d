import { DefaultDeserializer } from "node:v8";
import { CANONICAL_TABLES, type TableName } from "../../model/tables.js";
import type { PagedColumn } from "./pages.js";

/** It is apart from the encoder, so that normalize loads no compressor. */

export interface Header {
  format: number;
  table: TableName;
  rows: number;
}

export const PART_FORMAT = 3;

export function readEncodedPart(bytes: Uint8Array): Header & { columns: PagedColumn[] } {
  const reader = new DefaultDeserializer(bytes);
  reader.readHeader();
  const header: Header = reader.readValue();
  if (header.format !== PART_FORMAT) {
    throw new Error(`a staged part has format ${header.format}, and this release reads ${PART_FORMAT}`);
  }
  return { ...header, columns: Object.keys(CANONICAL_TABLES[header.table]).map(() => reader.readValue()) };
}
