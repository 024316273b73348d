import { mapConcurrently } from "../base/concurrently.js";
import { ignoreConflict } from "../base/errors.js";
import { compareText } from "../base/wording.js";
import { dateOf, dayAfter, streamOf } from "../model/identity.js";
import { PARALLEL_REQUESTS } from "../model/objects.js";
import { relinking, waitingDays } from "./chain.js";
import { announce, backedOff, commit, drive, STALL_MS } from "./commit.js";
import type { Context } from "./context.js";
import type { DatasetState } from "./state.js";
import { Change, stageOf } from "./transitions.js";

/** Which waiting work gets its message, and when. */

/** Stores a change. On a platform of limited capacity, work that it leads to waits for `dispatch`. */
export async function submit(context: Context, change: Change): Promise<DatasetState> {
  const next = await commit(context, change.set({ queued: context.platform.capacity !== undefined }));
  // An outcome that was rebuilt needs no stage, and there can be thousands at once.
  if (!stageOf(next)) await announce(context, next);
  else if (!next.queued) await drive(context, next);
  return next;
}

/**
 * Orders datasets so that the streams take turns, each with its oldest day first. A stream that already has some of
 * `busy` waits that many turns.
 */
export function inTurns(ids: readonly string[], busy: readonly string[] = []): string[] {
  const turns = new Map<string, number>();
  const take = (id: string): number => {
    const turn = (turns.get(streamOf(id)) ?? 0) + 1;
    turns.set(streamOf(id), turn);
    return turn;
  };
  busy.forEach(take);
  return ids
    .toSorted(compareText)
    .map((id) => ({ id, turn: take(id) }))
    .sort((a, b) => a.turn - b.turn || compareText(dateOf(b.id), dateOf(a.id)))
    .map(({ id }) => id);
}

/** Sends queued work while there is room. Two who do so at once choose the same datasets, and one of them wins each. */
export async function dispatch(context: Context): Promise<void> {
  const { state: store, capacity } = context.platform;
  if (capacity === undefined) return;
  const summaries = await store.summaries();
  const waiting = waitingDays(summaries);
  const [queued, sent] = ["queued", "sent"].map((kind) =>
    [...summaries].flatMap(([id, { work }]) => (work === kind && !waiting.has(id) ? id : [])),
  );
  // A migration can wait, and the morning's days cannot.
  const canWait = (id: string): number => Number(summaries.get(id)?.isOutdated && summaries.get(id)?.judging === "no");
  const chosen = inTurns(queued, sent)
    .sort((a, b) => canWait(a) - canWait(b))
    .slice(0, Math.max(0, capacity - sent.length));
  await mapConcurrently(chosen, PARALLEL_REQUESTS, async (id) => {
    const state = await store.get(id);
    if (!state?.queued) return;
    const change = new Change(state, "", context.now()).set({ queued: false });
    await commit(context, change).then((next) => drive(context, next), ignoreConflict);
  });
}

/** Sets a day aside until the one before it has been judged. That one's end sends its message again. */
export async function putOff(context: Context, state: DatasetState): Promise<void> {
  if (context.platform.capacity === undefined) return;
  if (!state.queued && state.claim === null) {
    await commit(context, new Change(state, "", context.now()).set({ queued: true })).catch(ignoreConflict);
  }
  await dispatch(context);
}

/** After a stage's outcome: starts the next day if it waited, and has either judged again if it no longer follows. */
export async function passOn(context: Context, id: string, hasJudged: boolean): Promise<void> {
  const { state: store, capacity } = context.platform;
  for (const day of [id, dayAfter(id)]) {
    const state = await store.get(day);
    const change = state && (await relinking(context, state));
    if (change) await submit(context, change).catch(ignoreConflict);
    else if (state && day !== id && hasJudged && capacity === undefined && stageOf(state) === "validate")
      await drive(context, state);
  }
}

/** Sends stalled work's message again, less and less often. `due_at` stays, since a lapsed claim is known by it. */
export async function resend(context: Context, state: DatasetState, isUrgent = false): Promise<boolean> {
  const now = context.now();
  if (state.queued || new Date((!isUrgent && state.resent?.next_at) || (state.due_at ?? 0)) > now) return false;
  const times = (state.resent?.times ?? 0) + 1;
  await drive(context, state);
  const resent = { times, next_at: backedOff(now, STALL_MS, Math.min(times, MOST_DOUBLINGS)) };
  await context.platform.state.put({ ...state, version: state.version + 1, resent }, []).catch(ignoreConflict);
  return true;
}

/** 80 minutes between messages. Stalled work keeps its place in flight, so a cure must not go unnoticed for long. */
const MOST_DOUBLINGS = 3;
