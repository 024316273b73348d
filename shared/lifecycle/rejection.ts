import type { Context } from "./context.js";
import type { DatasetState, Signed } from "./state.js";
import { Change, stageOf } from "./transitions.js";

/**
 * An operator's rejection is kept beside the promotion records. If the state alone knew of it, a restore would have the
 * day judged again, and perhaps published.
 */

/** Closes a dataset that has just been rejected, and has promote write that down. */
export function closeRejected(change: Change, { actor, reason, at }: Signed): Change {
  const request = { kind: "reject", actor, reason, at } as const;
  return change.set({ closed_by_operator: true, rejected_revision: change.next.revision, request });
}

/** Whether an operator rejected it before 0.3.0, which wrote no rejection down. A revoked day is closed by its revocation. */
export function owesRejection(state: DatasetState): boolean {
  const isRevoked = state.published_revision === null && state.first_promoted_at !== null;
  const isKnown = state.rejected_revision >= state.revision;
  return state.closed_by_operator && !isRevoked && !isKnown && !stageOf(state);
}

/** The change that has such a rejection written down, if there is one. */
export async function lateRejection({ platform, now }: Context, state: DatasetState): Promise<Change | undefined> {
  if (!owesRejection(state)) return undefined;
  const given = (await platform.state.history(state.id)).findLast((event) => event.state === "rejected");
  if (!given) return undefined;
  const change = new Change(state, given.actor, now());
  // A migration has published the older revision again, under a number past the rejected one.
  if (state.state !== "rejected") change.recoverRejection(state.revision + 1, given).set({ unannounced: false });
  return closeRejected(change, given);
}
