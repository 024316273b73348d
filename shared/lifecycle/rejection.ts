import type { DatasetState, Signed } from "./state.js";
import { revokedOf } from "./state.js";
import type { Change } from "./transitions.js";
import { stageOf } from "./transitions.js";

/**
 * An operator's rejection is kept beside the promotion records. If the state alone knew of it, a restore would have the
 * day judged again, and perhaps published.
 */

/** Closes a dataset that has just been rejected, and has promote write that down. */
export function closeRejected(change: Change, { actor, reason, at }: Signed): Change {
  const request = { kind: "reject", actor, reason, at } as const;
  return change.set({ closed_by_operator: true, rejected_revision: change.next.revision, request });
}

/** Whether an operator's rejection stands that is newer than the `written` one. */
export function isRejectedAfter(state: DatasetState, written: number): boolean {
  // A release before 0.3.0 marked no rejection. There, a dataset that is closed and not revoked was rejected.
  const isRevoked = state.published_revision === null && revokedOf(state) > 0;
  const isRejected = state.closed_by_operator && (state.rejected_revision === state.revision || !isRevoked);
  return isRejected && state.revision > written && !stageOf(state);
}
