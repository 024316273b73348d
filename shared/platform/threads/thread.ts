import { setImmediate } from "node:timers/promises";

import { release } from "../../base/release.js";
import { decodeLinesTask, decodeParquetTask } from "../../input/tasks.js";
import type { Task } from "../../model/tasks.js";
import type { Venue } from "../../model/venue.js";
import { PARQUET_TASKS } from "../../parquet/tasks.js";
import { findVenue, VENUES } from "../../venues/index.js";

const TASKS = [decodeLinesTask, decodeParquetTask, ...PARQUET_TASKS];

interface Order {
  name: string;
  input: never;
  given: ArrayBuffer[];
  /** A venue holds functions, so a thread finds its own copy. */
  venue: Pick<Venue, "feed" | "module"> | undefined;
}

/** A worker thread's entry point. */
export default async function thread({ name, input, given, venue }: Order): Promise<unknown> {
  // Tasks that came together would run in step, and none would be answered before the last had ended.
  await setImmediate();
  const venues: readonly Venue[] = venue?.module ? (await import(venue.module)).venues : VENUES;
  const task = TASKS.find((known) => known.name === name) as Task<never, unknown>;
  const { result, moved } = await task.perform(input, findVenue(venues, venue?.feed ?? "") as Venue);
  given.forEach(release);
  if (moved.length === 0) return result;
  const { move, transferableSymbol, valueSymbol } = await import("piscina");
  return move({ [transferableSymbol]: moved, [valueSymbol]: result } as never);
}
