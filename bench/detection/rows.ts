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
export type Rows = Map<string, Row & { copies: number; values: string; isReplayed: boolean }>;

const VALUES = {
  trades: ["price", "size", "side"],
  quotes: ["bid_price", "bid_size", "ask_price", "ask_size"],
  book: ["action", "side", "price", "size"],
} as const;

export function collect(rows: Rows, batch: Batch, names: Names): void {
  for (const table of AFFECTED) {
    const { length, instrument, time, line, is_snapshot } = batch[table];
    const columns = VALUES[table].map((name) => (batch[table] as unknown as Record<string, Float64Array>)[name]);
    for (let at = 0; at < length; at++) {
      const row = { table, instrument: names.text(instrument[at]), time: time[at] };
      const values = [table, row.instrument, row.time, ...columns.map((column) => column[at])].join();
      const key = `${values},${batch.lines.ts_recv[line[at]]}`;
      const isReplayed = table === "trades" && is_snapshot[at] === 1;
      rows.set(key, { ...row, values, isReplayed, copies: (rows.get(key)?.copies ?? 0) + 1 });
    }
  }
}

/** The rows that one day has and the other lacks, either way. A lost trade that a reconnect replays is no such row. */
export function differing(a: Rows, b: Rows): Row[] {
  const lost = [...a].flatMap(([key, row]) => (row.copies === b.get(key)?.copies ? [] : row));
  const added = [...b].flatMap(([key, row]) => (a.has(key) ? [] : row));
  const replayed = new Set(added.filter(({ isReplayed }) => isReplayed).map(({ values }) => values));
  const restored = new Set(lost.map(({ values }) => values).filter((values) => replayed.has(values)));
  return [...lost, ...added].filter(({ values }) => !restored.has(values));
}

export const liesIn = ({ table, instrument, time }: Row, incidents: readonly Incident[]): boolean =>
  incidents.some(
    (one) =>
      one.ts_start <= time &&
      time <= one.ts_end &&
      (one.affects ?? table) === table &&
      (one.instrument ?? instrument) === instrument,
  );
