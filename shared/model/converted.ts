import * as wire from "./fields.js";

/** The vocabulary in which a venue declares the Parquet files that the recorder makes of its messages. */

export type ColumnType = "integer" | "double" | "text" | "boolean" | "timestamp";

/** The column that holds one field of a message. */
export interface Column {
  /** Its path is the column's name. */
  source: wire.Source;
  types: readonly ColumnType[];
  /** The first schema version in which it is never null: "" for all of them, and null for none. */
  requiredFrom: string | null;
}

export interface RecorderSchema {
  /** As `ssmd.schema_name` in a file's footer gives it. */
  name: string;
  /** The message type that it holds, with which its files' names start. */
  type: string;
  /** From oldest to newest. */
  versions: readonly string[];
  /** By the message's own field names. A field that has no column takes its default. */
  columns: Readonly<Record<string, Column>>;
  /** Columns that no canonical column keeps. */
  unused?: readonly string[];
  /** One line can give several rows. */
  fanOut?: boolean;
  /** Where no column marks a snapshot: a message is one if its trades lie over this many microseconds apart. */
  snapshotSpread?: number;
}

const column =
  (source: (path: string) => wire.Source, ...types: ColumnType[]) =>
  (name: string): Column => ({ source: source(name), types, requiredFrom: "" });

export const nullable = (declared: Column): Column => ({ ...declared, requiredFrom: null });
export const requiredFrom = (version: string, declared: Column): Column => ({ ...declared, requiredFrom: version });

/** A double stands for its shortest decimal form. */
export const decimal = column(wire.decimal, "double", "integer");
export const decimalOrText = column(wire.decimal, "double", "integer", "text");
/** Never a double, which would more likely be dollars. */
export const cents = column(wire.cents, "integer");
export const wholeDecimal = column(wire.decimal, "integer");

export const double = column(wire.double, "double", "integer");
export const doubleOrText = column(wire.double, "double", "integer", "text");
export const doubleCents = column(wire.doubleCents, "integer");

export const integer = column(wire.integer, "integer");
export const counter = column(wire.counter, "integer", "text");
export const timestamp = column(wire.micros, "timestamp");
export const millis = column(wire.millis, "integer", "timestamp");

export const name = column(wire.name, "text");
export const text = column(wire.text, "text", "integer");
/** JSON text. It is kept as the one member of an object, under the column's name. */
export const jsonMember = column(wire.json, "text");

export const word = (path: string, words: Readonly<Record<string, number>>): Column =>
  column(() => wire.word(path, words), "text")(path);

export const flag = (path: string, words: Readonly<Record<"true" | "false", number>>): Column =>
  column(() => wire.word(path, words), "boolean")(path);

/** One side of a book as JSON text, with its levels as the venue sent them. */
export const levels = (path: string, price: wire.Source[], size: wire.Source[]): Column =>
  column(() => wire.levels(path, price, size), "text")(path);

/** Every schema ends with these. */
export const STAMP_COLUMNS = { recorder_seq: integer("_nats_seq"), ts_recv: timestamp("_received_at") };
