import { aligned, detach, detachedBytes } from "../columns/builder.js";
import { Names, type PackedNames } from "../columns/names.js";
import type { Lane, PackedRows } from "../columns/rows.js";
import { CANONICAL_TABLES, type TableName } from "./tables.js";

/** The columns of one canonical file, as validate hands them to normalize. */
export interface Part {
  table: TableName;
  rows: PackedRows;
  names: PackedNames;
}

/** A staged part is the length of this header, the header as JSON, and each lane, all at multiples of eight bytes. */
interface Header {
  format: number;
  table: TableName;
  length: number;
  lanes: [name: string, bytesEach: 1 | 4 | 8, length: number][];
}

const PART_FORMAT = 1;
const LANE_TYPES = { 1: Uint8Array, 4: Int32Array, 8: Float64Array };

/** Takes only the names that these rows use, and renumbers them in place. The part is put in `room` if it fits. */
export function encodePart(
  table: TableName,
  rows: PackedRows,
  names: Names,
  room?: ArrayBuffer,
): Uint8Array<ArrayBuffer> {
  const used = new Names();
  const ids = new Int32Array(names.size).fill(-1);
  for (const [column, kind] of Object.entries(CANONICAL_TABLES[table])) {
    if (kind === "name" && rows.lanes[column]) renumber(rows.lanes[column] as Int32Array, ids, names, used);
  }
  const { offsets, bytes } = used.pack();
  const lanes = { ...rows.lanes, nameOffsets: offsets, nameBytes: bytes };
  const listed = Object.entries(lanes).map(([name, lane]) => [name, lane.BYTES_PER_ELEMENT, lane.length]);
  const header = new TextEncoder().encode(
    JSON.stringify({ format: PART_FORMAT, table, length: rows.length, lanes: listed }),
  );
  const all = [{ length: 0, lanes: { headerBytes: Int32Array.of(header.length), header, ...lanes } }];
  return new Uint8Array(detach(all, room), 0, detachedBytes(all));
}

function renumber(lane: Int32Array, ids: Int32Array, names: Names, used: Names): void {
  for (let row = 0; row < lane.length; row++) {
    const id = lane[row];
    if (id < 0) continue;
    if (ids[id] < 0) ids[id] = names.copyTo(used, id);
    lane[row] = ids[id];
  }
}

/** `bytes` starts at the start of its buffer, and the lanes are views of that buffer. */
export function decodePart(bytes: Uint8Array): Part {
  const encoded = Buffer.from(bytes.buffer as ArrayBuffer, 0, bytes.length);
  const headerEnd = 8 + encoded.readInt32LE();
  const { format, table, length, lanes: listed }: Header = JSON.parse(encoded.toString("utf8", 8, headerEnd));
  if (format !== PART_FORMAT)
    throw new Error(`a staged part has format ${format}, and this release reads ${PART_FORMAT}`);
  const all: Record<string, Lane> = {};
  let offset = aligned(headerEnd);
  for (const [name, bytesEach, count] of listed) {
    all[name] = new LANE_TYPES[bytesEach](encoded.buffer, offset, count);
    offset += aligned(bytesEach * count);
  }
  const { nameOffsets, nameBytes, ...lanes } = all;
  return {
    table,
    rows: { length, lanes },
    names: { offsets: nameOffsets as Int32Array, bytes: nameBytes as Uint8Array },
  };
}
