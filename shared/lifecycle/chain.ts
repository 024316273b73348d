import { compareText } from "../base/wording.js";
import { dayAfter, streamOf } from "../model/identity.js";
import { findClosing } from "./closings.js";
import type { Context } from "./context.js";
import type { DatasetState } from "./state.js";
import { type Summary, summarize } from "./summary.js";
import { Change } from "./transitions.js";

/** A stream's days are judged in order, and a day is judged again when the one before it closes differently. */

const ACTOR = "chain";
export const CHAIN_REASON = "the day before has another closing state";

type Summaries = ReadonlyMap<string, Summary>;

/** Whether a day was judged without the closing state that the day before now has. */
function isUnlinked(own: Summary | undefined, before: Summary | undefined): boolean {
  return own?.link != null && !!before?.closing && before.closing !== own.link && before.judging === "no";
}

export const unlinkedDays = (summaries: Summaries): string[] =>
  [...summaries].flatMap(([id, own]) => (isUnlinked(own, summaries.get(dayAfter(id, -1))) ? id : []));

/** The change that has a day judged again, if it needs that. */
export async function relinking({ platform, now }: Context, state: DatasetState): Promise<Change | undefined> {
  const own = summarize(state);
  const before = own.link === null || state.unannounced ? undefined : await platform.state.get(dayAfter(state.id, -1));
  if (!isUnlinked(own, before && summarize(before))) return undefined;
  return judgingAgain(new Change(state, ACTOR, now()), ACTOR, CHAIN_REASON);
}

/** Whether the day before has changed while this day's raw files were gone, so that it could not be judged again. */
export async function isBehindChain({ platform }: Context, state: DatasetState): Promise<boolean> {
  if (state.state === "promoted") return state.published?.opened_from !== state.linked_to;
  return state.closing !== null && (await findClosing(platform, state.closing))?.amends !== undefined;
}

/** Asks for a day to be judged again whose own raw files are as they were. */
export const judgingAgain = (change: Change, actor: string, reason: string): Change =>
  change.set({ request: { kind: "chain", actor, reason, at: change.next.updated_at } });

export async function waitsForDayBefore({ platform }: Context, state: DatasetState): Promise<boolean> {
  if (summarize(state).judging === "no") return false;
  const before = await platform.state.get(dayAfter(state.id, -1));
  return before !== undefined && summarize(before).judging !== "no";
}

/**
 * The days that may not be judged yet. One waits for the day before it, and across a gap for any that is on its first
 * way through, since a day's volume is held against the earlier ones.
 */
export function waitingDays(summaries: Summaries): Set<string> {
  const judging = [...summaries].filter(([, { judging }]) => judging !== "no").sort(([a], [b]) => compareText(a, b));
  const [waiting, ids, started] = [new Set<string>(), new Set(judging.map(([id]) => id)), new Set<string>()];
  for (const [id, summary] of judging) {
    if (started.has(streamOf(id)) || ids.has(dayAfter(id, -1))) waiting.add(id);
    // Work that is failing holds up the next day, and no other.
    if (summary.work === "none") started.delete(streamOf(id));
    else if (summary.judging === "first") started.add(streamOf(id));
  }
  return waiting;
}
