import type { DecodedBatch } from "../../../model/batch.js";
import { BATCH_TABLES } from "../../../model/batch.js";
import type { ColumnKind } from "../../../model/columns/rows.js";
import { unpack } from "../../../model/columns/rows.js";
import { CANONICAL_TABLES } from "../../../model/tables.js";
import type { Venue } from "../../../model/venue.js";
import type { Instruments } from "./instruments.js";
import { setAside } from "./rivals.js";

/** The arrays of a quote that a later one can leave out. */
const CARRIED = Object.entries<ColumnKind>(CANONICAL_TABLES.quotes).flatMap(([name, kind]) => {
  if (kind === "decimal") return [name, `${name}_low`];
  return kind === "double" || name === "next_funding_time" ? [name] : [];
});

/** A price of 0 says that there is none, and then there is no size either. */
const EMPTIED = [
  ["bid_price", "bid_size"],
  ["ask_price", "ask_size"],
];
const SIDES = ["bid_price", "bid_size", "ask_price", "ask_size"];

export interface LastQuote {
  time: number;
  /** Whether a snapshot has come. */
  isWhole: boolean;
  values: Record<string, number>;
}

/** Makes each quote that has only changes whole. One whose sides are not yet known would read as empty, and is set aside. */
export function fillChanges(batch: DecodedBatch, { messages }: Venue, quotes: Instruments<LastQuote>): void {
  const { length, arrays } = batch.tables.quotes;
  const { type, instrument, is_snapshot, ts_event } = unpack(BATCH_TABLES.quotes, batch.tables.quotes);
  if (!type.some((index) => messages[index].changesOnly)) return;
  const names = CARRIED.filter((name) =>
    messages.some(({ changesOnly, fields }) => changesOnly && fields[name.replace(/_low$/, "")]),
  );
  for (const name of names) arrays[name] ??= new Float64Array(length).fill(Number.NaN);
  const columns = names.map((name) => arrays[name]);
  const emptied = EMPTIED.map((group) => group.flatMap((name) => [arrays[name] ?? [], arrays[`${name}_low`] ?? []]));
  const sides = SIDES.flatMap((name) => (arrays[name] ? [arrays[name]] : []));
  const aside: number[] = [];

  for (let row = 0; row < length; row++) {
    if (!messages[type[row]].changesOnly) continue;
    const last = quotes.at(instrument[row]);
    // A line that is delivered again must not take the quote back.
    const isNews = !(ts_event[row] < last.time);
    const isSnapshot = is_snapshot[row] === 1;
    if (isNews && ts_event[row] > 0) last.time = ts_event[row];
    if (isNews && isSnapshot) Object.assign(last, { isWhole: true, values: {} });
    const { values } = last;
    for (let at = 0; at < names.length; at++) {
      const value = columns[at][row];
      if (!Number.isNaN(value)) {
        if (isNews) values[names[at]] = value;
      } else if (!isSnapshot) columns[at][row] = values[names[at]] ?? Number.NaN;
    }
    if (!last.isWhole && !isSnapshot && sides.some((side) => Number.isNaN(side[row]))) aside.push(row);
    for (const group of emptied) if (group[0][row] === 0) for (const array of group) array[row] = Number.NaN;
  }
  setAside(batch, "quotes", aside);
}
