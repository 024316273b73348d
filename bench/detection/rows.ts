import type { Batch } from "../../shared/model/batch.js";
import type { Names } from "../../shared/model/columns/names.js";
import type { Incident } from "../../shared/model/result.js";
import type { Affected } from "../../shared/model/tables.js";
import { AFFECTED } from "../../shared/model/tables.js";

/** A market row, by what a user would read of it. */
export interface Row {
  table: Affected;
  instrument: string;
  time: number;
}

/** A day's rows by their values. Equal rows share an entry. */
export type Rows = Map<string, Row & { copies: number }>;

const VALUES = {
  trades: ["price", "size", "side"],
  quotes: ["bid_price", "bid_size", "ask_price", "ask_size"],
  book: ["action", "side", "price", "size"],
} as const;

export function collect(rows: Rows, batch: Batch, names: Names): void {
  for (const table of AFFECTED) {
    const { length, instrument, time, line } = batch[table];
    const columns = VALUES[table].map((name) => (batch[table] as unknown as Record<string, Float64Array>)[name]);
    for (let at = 0; at < length; at++) {
      const row = { table, instrument: names.text(instrument[at]), time: time[at] };
      const key = [
        table,
        row.instrument,
        row.time,
        batch.lines.ts_recv[line[at]],
        ...columns.map((column) => column[at]),
      ].join();
      rows.set(key, { ...row, copies: (rows.get(key)?.copies ?? 0) + 1 });
    }
  }
}

/** The rows that one day has and the other lacks, either way. */
export const differing = (a: Rows, b: Rows): Row[] => [
  ...[...a].flatMap(([key, row]) => (row.copies === b.get(key)?.copies ? [] : row)),
  ...[...b].flatMap(([key, row]) => (a.has(key) ? [] : row)),
];

export const liesIn = ({ table, instrument, time }: Row, incidents: readonly Incident[]): boolean =>
  incidents.some(
    (one) =>
      one.ts_start <= time &&
      time <= one.ts_end &&
      (one.affects ?? table) === table &&
      (one.instrument ?? instrument) === instrument,
  );
