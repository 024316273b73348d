import { viewOf } from "../../shared/base/bytes.js";
import { TableBuilder } from "../../shared/model/columns/builder.js";
import { setUnits } from "../../shared/model/columns/decimal.js";
import { Names } from "../../shared/model/columns/names.js";
import { takePart } from "../../shared/model/part.js";
import { CANONICAL_TABLES } from "../../shared/model/tables.js";
import { encodePart } from "../../shared/parquet/write/encoded-part.js";
import { writeParquet } from "../../shared/parquet/write/file.js";

/** A part with these columns, whose decimals are given in units of 10^-12. The others are left out. */
export function rowsOf(table, columns, length = Object.values(columns)[0]?.length ?? 0) {
  const rows = new TableBuilder(CANONICAL_TABLES[table]);
  const names = new Names();
  rows.add(length);
  for (const [name, values] of Object.entries(columns)) {
    const kind = CANONICAL_TABLES[table][name];
    for (const [row, value] of values.entries()) {
      if (value === null) continue;
      const text = Buffer.from(String(value));
      if (kind === "decimal") {
        const cell = {};
        setUnits(cell, value);
        rows.float(name).data[row] = cell.value;
        rows.float(`${name}_low`).data[row] = cell.low;
      } else if (kind === "text") rows.text(name).ends.data[row] = rows.text(name).heap.append(text);
      else if (kind === "name") rows.int(name).data[row] = names.intern(viewOf(text), 0, text.length);
      else if (Array.isArray(kind)) rows.int(name).data[row] = kind.indexOf(value);
      else if (kind === "flag" || kind === "index") rows.int(name).data[row] = Number(value);
      else rows.float(name).data[row] = value;
    }
  }
  return takePart(table, rows.peek(), names);
}

export async function fileOf(table, columns) {
  const { bytes, digest } = await encodePart(rowsOf(table, columns));
  return { bytes: writeParquet(bytes).bytes, digest };
}
