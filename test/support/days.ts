import { DATE, DAY_START, type DatasetSpec, stamp, writeDataset } from "./dataset.js";
import { futuresTrades } from "./trades.js";

export interface DaySpec extends Partial<DatasetSpec> {
  trades?: number;
  /** The recorder lost a message after every this many, which fails nats_continuity. */
  loseEvery?: number;
  /** The share of the day that is recorded, from midnight. */
  share?: number;
  edit?(lines: string[]): string[];
}

/** The lines of a small, whole day of Kraken Futures trades. */
export function dayLines({ trades = 200, loseEvery, share = 1, date = DATE, edit }: DaySpec = {}): string[] {
  // Days of one size follow one another, as on one connection.
  const before = (trades * (Date.parse(date) - DAY_START)) / 86_400_000;
  const lines = futuresTrades(trades, 1440 * share).map((trade, index) => {
    const time = trade.time + Date.parse(date) - DAY_START;
    const seq = 500_000 + before + index + (loseEvery ? Math.floor(index / loseEvery) : 0);
    return stamp({ ...trade, uid: `u${before + index}`, seq: 100_000 + before + index, time }, seq, time);
  });
  return edit ? edit(lines) : lines;
}

/** Writes that day as `kraken-futures/main/{date}`, in one file unless `files` says otherwise. */
export const writeDay = (spec: DaySpec = {}) =>
  writeDataset({ feed: "kraken-futures", lines: spec.files ? undefined : dayLines(spec), ...spec });

/** An `edit` that fails field_sanity, a market check. */
export const negativePrices = (lines: string[]): string[] =>
  lines.map((line, index) => (index % 5 === 0 ? line.replace('"price":', '"price":-') : line));
