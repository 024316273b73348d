import { ignoreConflict } from "../base/errors.js";
import type { Context } from "./context.js";
import { MESSAGE_VERSION } from "./messages.js";
import type { DatasetState } from "./state.js";
import { Change, isGivenUp, stageOf } from "./transitions.js";

/** Longer than a function can run. Work that has shown no sign of life for this long has stalled. */
export const STALL_MS = 10 * 60_000;

const HOUR_MS = 3_600_000;

/** A time that lies twice as far off with each try, from `firstMs` up to a day. */
export const backedOff = (now: Date, firstMs: number, tries: number): string =>
  new Date(now.getTime() + Math.min(24 * HOUR_MS, firstMs * 2 ** tries)).toISOString();

/** Stores a change, or throws a ConflictError if someone else has written since it was read. */
export async function commit({ platform }: Context, { next, events, now }: Change): Promise<DatasetState> {
  if (stageOf(next) || next.unannounced) next.due_at = backedOff(now, STALL_MS, 0);
  else if (isGivenUp(next)) next.due_at = backedOff(now, HOUR_MS, next.give_ups - 1);
  else if (next.state !== "incomplete") next.due_at = null;
  next.resent = null;
  next.queued &&= stageOf(next) !== undefined && next.claim === null;
  await platform.state.put(next, events);
  return next;
}

/** Tells the stage that has work to do. A message that is lost here is sent again by discover. */
export async function drive({ platform }: Context, state: DatasetState): Promise<void> {
  const stage = stageOf(state) ?? (state.unannounced ? "promote" : undefined);
  if (stage) await platform.bus.publish(stage, { version: MESSAGE_VERSION, id: state.id, revision: state.revision });
}

/** Publishes an outcome at least once, when the tables agree with it. */
export async function announce(context: Context, current: DatasetState): Promise<void> {
  if (!current.unannounced || stageOf(current)) return;
  const { bus, metrics } = context.platform;
  const { id, revision, state, reason, published_revision } = current;
  await bus.publish("outcomes", { version: MESSAGE_VERSION, id, revision, state, reason, published_revision });
  await metrics.record({ kind: "outcome", state: current });
  const told = new Change(current, "", context.now()).set({ unannounced: false, updated_at: current.updated_at });
  await commit(context, told).catch(ignoreConflict);
}
