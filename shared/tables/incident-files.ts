import { bufferOf } from "../base/bytes.js";
import { TableBuilder } from "../model/columns/builder.js";
import { Names } from "../model/columns/names.js";
import { textStart, unpack } from "../model/columns/rows.js";
import { takePart } from "../model/part.js";
import { CANONICAL_TABLES } from "../model/tables.js";

/** Files of the `incidents` table. They are small, so they are written and read whole, in this thread. */

/** A time to avoid. Times are epoch microseconds, and both ends are included. */
export interface IncidentRow {
  check: string;
  severity: string;
  /** Null for all, as is `affects`. */
  instrument: string | null;
  affects: string | null;
  ts_start: number;
  ts_end: number;
  detail: string;
}

const TEXTS = ["check", "severity", "instrument", "affects", "detail"] as const;
const TIMES = ["ts_start", "ts_end"] as const;

/** Equal for two rows that have the same values. */
export const incidentKey = (row: IncidentRow): string => JSON.stringify([...TEXTS, ...TIMES].map((name) => row[name]));

export async function incidentsFile(incidents: readonly IncidentRow[]): Promise<Uint8Array> {
  const { encodePart } = await import("../parquet/write/encoded-part.js");
  const { writeParquet } = await import("../parquet/write/file.js");
  const rows = new TableBuilder(CANONICAL_TABLES.incidents);
  for (const incident of incidents) {
    const row = rows.add(1);
    for (const name of TIMES) rows.float(name).data[row] = incident[name];
    for (const name of TEXTS) {
      const [{ ends, heap }, text] = [rows.text(name), incident[name]];
      if (text !== null) ends.data[row] = heap.append(Buffer.from(text));
    }
  }
  return writeParquet((await encodePart(takePart("incidents", rows.peek(), new Names()))).bytes).bytes;
}

export async function readIncidents(bytes: Uint8Array): Promise<IncidentRow[]> {
  const { readPart } = await import("../parquet/read/part.js");
  const rows = unpack(CANONICAL_TABLES.incidents, readPart(bytes).rows);
  return Array.from({ length: rows.length }, (_, row) => {
    const [check, severity, instrument, affects, detail] = TEXTS.map((name) =>
      bufferOf(rows[`${name}_bytes`]).toString("utf8", textStart(rows[name], row), rows[name][row]),
    );
    const [ts_start, ts_end] = TIMES.map((name) => rows[name][row]);
    return { check, severity, instrument: instrument || null, affects: affects || null, ts_start, ts_end, detail };
  });
}
