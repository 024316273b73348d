import type { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { PRECISION, SCALE } from "../model/columns/decimal.js";
import type { ColumnKind } from "../model/columns/rows.js";

/** The footer's key for the table and its schema version. */
export const SCHEMA_KEY = "tickgate.schema";

export const DECIMAL_BYTES = 12;

// The writer has its own release of these types.
type Footer = Parameters<typeof writeMetadata>[1];
export type SchemaElement = Footer["schema"][number];
export type ChunkMetadata = NonNullable<Footer["row_groups"][number]["columns"][number]["meta_data"]>;
export type Encoding = ChunkMetadata["encodings"][number];

type ParquetType = Omit<SchemaElement, "name">;

const DECIMAL = { precision: PRECISION, scale: SCALE };
const TEXT: ParquetType = { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } };

const TYPES: Record<ColumnKind & string, ParquetType> = {
  decimal: {
    type: "FIXED_LEN_BYTE_ARRAY",
    type_length: DECIMAL_BYTES,
    converted_type: "DECIMAL",
    logical_type: { type: "DECIMAL", ...DECIMAL },
    ...DECIMAL,
  },
  time: {
    type: "INT64",
    converted_type: "TIMESTAMP_MICROS",
    logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MICROS" },
  },
  integer: { type: "INT64" },
  index: { type: "INT32" },
  double: { type: "DOUBLE" },
  flag: { type: "BOOLEAN" },
  name: TEXT,
  text: TEXT,
};

export const schemaElement = (name: string, kind: ColumnKind): SchemaElement => ({
  name,
  repetition_type: "OPTIONAL",
  ...(typeof kind === "string" ? TYPES[kind] : TEXT),
});
