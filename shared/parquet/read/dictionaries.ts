import { dictionary, field, nullType, Table, tableToIPC, utf8 } from "@uwdata/flechette";
import type { FileMetaData } from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { serializeTCompactProtocol } from "hyparquet-writer/src/thrift.js";
import { scratchBytes } from "../scratch.js";
import { MAGIC } from "./engine.js";

/** Thrift's long way to start a field, which may follow any other: a list, and number 5, the footer's keys. */
const KEYS_FIELD = Uint8Array.of(9, 10);
/** The byte that ends a footer, its length, and the magic. */
const TAIL_BYTES = 1 + 4 + MAGIC.length;

/** Where this has the null type, the decoder keeps to the file's own. */
function arrowSchema({ schema: [, ...elements], row_groups }: FileMetaData): string {
  const isWanted = (index: number): boolean =>
    elements[index].converted_type === "UTF8" &&
    row_groups.every(({ columns }) => columns[index]?.meta_data?.dictionary_page_offset);
  const fields = elements.map(({ name }, index) => field(name, isWanted(index) ? dictionary(utf8()) : nullType()));
  return Buffer.from(tableToIPC(new Table({ fields }, []), {}) as Uint8Array).toString("base64");
}

/**
 * The decoder spells out a dictionary's text for each row, unless an Arrow schema in the footer asks for the dictionary.
 * Stored files have none, since Polars and pandas would obey it too. This gives a copy that has, in scratch memory. The
 * footer is added to and not written anew, so the decoder still reads the stored one.
 */
export function keepingDictionaries(bytes: Uint8Array, metadata: FileMetaData): Uint8Array {
  const keys = new ByteWriter();
  serializeTCompactProtocol(keys, { field_5: [{ field_1: "ARROW:schema", field_2: arrowSchema(metadata) }] });
  const tail = new ByteWriter();
  tail.appendBytes(KEYS_FIELD);
  tail.appendBytes(keys.getBytes().subarray(1));
  tail.appendUint32(metadata.metadata_length - 1 + tail.offset);
  tail.appendBytes(MAGIC);
  const copy = scratchBytes(bytes.length - TAIL_BYTES + tail.offset);
  copy.set(bytes);
  copy.set(tail.getBytes(), bytes.length - TAIL_BYTES);
  return copy;
}
