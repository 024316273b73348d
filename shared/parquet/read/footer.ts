import { TimeUnit, Type, tableFromIPC } from "@uwdata/flechette";
import type { FileMetaData, SchemaElement } from "hyparquet";
import { parquetMetadata, parquetSchema } from "hyparquet/src/metadata.js";
import { messageOf } from "../../base/errors.js";
import { clipped } from "../../base/wording.js";
import type { ColumnType } from "../../model/converted.js";
import { readBytes } from "../../model/objects.js";
import type { ObjectInfo, ObjectReader } from "../../model/store.js";
import { MAGIC } from "./engine.js";
import { MAX_FOOTER_BYTES } from "./limits.js";
import { UnreadableParquet } from "./unreadable.js";

/** The footer's length and the magic bytes. */
const TRAILER = 8;
/** Most footers fit in the first read. */
const FIRST_READ = 2 ** 16;

export interface FileColumn {
  name: string;
  /** `null` is the type of a column that can hold no value. */
  type: ColumnType | "null" | "other";
  /** A timestamp times ten to this power is in microseconds. */
  power: number;
}

export interface Footer {
  schemaName: string | undefined;
  version: string | undefined;
  rows: number;
  columns: FileColumn[];
  metadata: FileMetaData;
}

/** Reads only the end of the file. */
export async function readFooter(store: ObjectReader, object: ObjectInfo): Promise<Footer> {
  const { size } = object;
  if (size === 0) throw new UnreadableParquet("the file has no bytes");
  const last = (length: number) => readBytes(store, object, { start: Math.max(0, size - length), end: size });
  let tail = await last(FIRST_READ);
  const length = tail.length >= TRAILER ? tail.readUInt32LE(tail.length - TRAILER) + TRAILER : size;
  if (!tail.subarray(-MAGIC.length).equals(MAGIC) || length + MAGIC.length > size) {
    throw new UnreadableParquet("it has no Parquet footer: it was cut, or is not Parquet");
  }
  if (length > MAX_FOOTER_BYTES) {
    throw new UnreadableParquet(`its footer is over the limit of ${MAX_FOOTER_BYTES / 2 ** 20} MiB`);
  }
  if (length > tail.length) tail = await last(length);
  try {
    return describe(parquetMetadata(tail, { geoparquet: false }));
  } catch (error) {
    throw new UnreadableParquet(`its footer is corrupt (${clipped(messageOf(error))})`);
  }
}

function describe(metadata: FileMetaData): Footer {
  const tag = (name: string): string | undefined => metadata.key_value_metadata?.find(({ key }) => key === name)?.value;
  const groups = metadata.row_groups.map(({ num_rows }) => Number(num_rows));
  const rows = groups.reduce((sum, n) => sum + n, 0);
  if (rows !== Number(metadata.num_rows) || groups.some((n) => n < 0)) {
    throw new Error("its row groups do not add up to its rows");
  }
  const inSeconds = secondsColumns(tag("ARROW:schema"));
  const columns = parquetSchema(metadata).children.map(({ element }): FileColumn => {
    const { name } = element;
    if (name === undefined) throw new Error("a column has no name");
    const power = inSeconds.includes(name) && typeOf(element) === "integer" ? 6 : timePower(element);
    return { name, type: power === undefined ? typeOf(element) : "timestamp", power: power ?? 0 };
  });
  return { schemaName: tag("ssmd.schema_name"), version: tag("ssmd.schema_version"), rows, columns, metadata };
}

/** Parquet has no type for times in seconds. Arrow's writer stores integers, and notes the unit in its own schema. */
function secondsColumns(arrowSchema: string | undefined): string[] {
  const fields = arrowSchema ? tableFromIPC(Buffer.from(arrowSchema, "base64")).schema.fields : [];
  return fields.flatMap(({ name, type }) =>
    type.typeId === Type.Timestamp && type.unit === TimeUnit.SECOND ? name : [],
  );
}

function timePower({ type, logical_type, converted_type, repetition_type }: SchemaElement): number | undefined {
  if (repetition_type === "REPEATED") return undefined;
  if (logical_type?.type === "TIMESTAMP") return { MILLIS: 3, MICROS: 0, NANOS: -3 }[logical_type.unit];
  if (converted_type === "TIMESTAMP_MILLIS") return 3;
  if (converted_type === "TIMESTAMP_MICROS") return 0;
  return type === "INT96" ? -3 : undefined;
}

function typeOf({ type, logical_type, converted_type, repetition_type }: SchemaElement): FileColumn["type"] {
  const annotation = logical_type?.type ?? converted_type ?? "";
  if (repetition_type === "REPEATED") return "other";
  if (annotation === "NULL") return "null";
  if (type === "BYTE_ARRAY") return ["STRING", "UTF8", "JSON"].includes(annotation) ? "text" : "other";
  if (type === "INT32" || type === "INT64") return /^$|^U?INT(EGER|_\d+)$/.test(annotation) ? "integer" : "other";
  return type === "DOUBLE" ? "double" : type === "BOOLEAN" ? "boolean" : "other";
}
