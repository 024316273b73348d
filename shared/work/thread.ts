import { setImmediate } from "node:timers/promises";
import { findVenue, VENUES } from "../venues/index.js";
import type { Venue } from "../venues/venue.js";
import { release } from "./release.js";
import { perform, type TaskInput, type TaskName } from "./tasks.js";

interface Order {
  name: TaskName;
  input: TaskInput<TaskName>;
  given: ArrayBuffer[];
  /** A venue holds functions, so a thread finds its own copy. */
  venue: Pick<Venue, "feed" | "module"> | undefined;
}

/** A worker thread's entry point. */
export default async function thread({ name, input, given, venue }: Order): Promise<unknown> {
  // Tasks that came together would run in step, and none would be answered before the last had ended.
  await setImmediate();
  const venues: readonly Venue[] = venue?.module ? (await import(venue.module)).venues : VENUES;
  const { result, moved } = await perform(name, input, venue && findVenue(venues, venue.feed));
  given.forEach(release);
  if (moved.length === 0) return result;
  const { move, transferableSymbol, valueSymbol } = await import("piscina");
  return move({ [transferableSymbol]: moved, [valueSymbol]: result } as never);
}
