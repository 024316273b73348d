import type { FieldIssue } from "../../../../model/batch.js";
import { type Column, type RecorderSchema, STAMP_COLUMNS } from "../../../../model/converted.js";
import type { FileColumn, Footer } from "../../../../parquet/read/footer.js";

export interface ColumnIssue {
  column: string;
  problem: FieldIssue["problem"];
}

/** A field of the message, or a stamp, and where the file has it. */
export interface BoundField {
  field: string;
  column: Column;
  /** The position among the file's columns, or -1 if there is no value to read. */
  index: number;
  required: boolean;
  mistyped: boolean;
}

/** A schema held against one file's columns. */
export interface ColumnBinding {
  fields: BoundField[];
  issues: ColumnIssue[];
}

/** Nullability flags are not compared: a null in a required column is counted where it occurs. */
export function bindColumns(schema: RecorderSchema, file: Pick<Footer, "columns" | "version">): ColumnBinding {
  // A file that gives no known version is held to no more than the first one asked.
  const version = Math.max(0, schema.versions.indexOf(file.version ?? ""));
  const issues = new Map<string, FieldIssue["problem"]>();
  const fields = Object.entries({ ...schema.columns, ...STAMP_COLUMNS }).map(([field, column]): BoundField => {
    const { path } = column.source;
    const index = file.columns.findIndex(({ name }) => name === path);
    const found: FileColumn | undefined = file.columns[index];
    const required = column.requiredFrom !== null && version >= schema.versions.indexOf(column.requiredFrom);
    const fits = column.types.some((type) => type === found?.type);
    const mistyped = found !== undefined && !fits && found.type !== "null";
    if (mistyped) issues.set(path, "mistyped");
    else if (!found && required) issues.set(path, "missing");
    return { field, column, index: fits ? index : -1, required, mistyped };
  });
  const known = [...fields.map(({ column }) => column.source.path), ...(schema.unused ?? [])];
  for (const { name } of file.columns) if (!known.includes(name)) issues.set(name, "undeclared");
  return { fields, issues: [...issues].map(([column, problem]) => ({ column, problem })) };
}
