import type { Context } from "./context.js";
import type { Recorded } from "./recovery.js";
import { publicationOf, recordedOf } from "./recovery.js";
import { closeRejected, isRejectedAfter } from "./rejection.js";
import type { DatasetState, Signed, State } from "./state.js";
import { revokedOf } from "./state.js";
import type { Summary } from "./summary.js";
import { positionOf } from "./summary.js";
import { Change } from "./transitions.js";

/**
 * The other side of recovery: canonical storage lacks what the state knows. It was restored from an older backup, or a
 * file was deleted, or the release that wrote it kept no rejections.
 */

const ACTOR = "recovery";

/** Whether canonical storage may lack something. It errs towards yes, at the cost of one read. */
export const mayFallShort = (recorded: Recorded | undefined, summary: Summary): boolean =>
  summary.records > positionOf(recorded?.revision ?? 0, recorded?.isRevoked ?? false) ||
  summary.rejected > (recorded?.rejected ?? 0) ||
  summary.owesRejection;

async function lastDecision({ platform, now }: Context, { id }: DatasetState, what: State): Promise<Signed> {
  const event = (await platform.state.history(id)).findLast(({ state }) => state === what);
  const { actor = ACTOR, reason = `it was ${what} before`, at = now().toISOString() } = event ?? {};
  return { actor, reason, at };
}

/** Holds a day whose record is gone, since no reader is given it any more. A replay publishes it again. */
function holdUnrecorded(change: Change, recorded: Recorded): void {
  const { state, published_revision, waivers, report, judged } = change.next;
  if (state !== "promoted") return;
  const reason = `the promotion record of revision ${published_revision} is gone from canonical storage: put it back, or replay the day`;
  change.to("discovered", reason).to("in_validation", reason).to("quarantined", reason);
  change.set({ waivers, report, judged, overnight_due: recorded.revision === 0 || recorded.isRevoked });
}

/** The change that makes good one thing that is missing, for a dataset on which no stage is at work. */
export async function shortfall(context: Context, state: DatasetState): Promise<Change | undefined> {
  const { platform, now } = context;
  const none = { dataset: state, revision: 0, isRevoked: false, rejected: 0, markers: [] };
  const recorded: Recorded = (await recordedOf(platform.canonical, state)) ?? none;
  const standing = recorded.isRevoked ? 0 : recorded.revision;
  const revoked = recorded.isRevoked ? Math.max(recorded.revision, state.revoked_revision ?? 0) : revokedOf(state);
  const change = new Change(state, ACTOR, now());
  const takeAsPublished = async (revision: number): Promise<Change> =>
    change.set({
      published_revision: revision || null,
      published: revision ? (await publicationOf(platform, state, revision, state.updated_at)).published : null,
      revoked_revision: revoked,
    });

  if ((state.published_revision ?? 0) > recorded.revision) {
    holdUnrecorded(change, recorded);
    return takeAsPublished(standing);
  }
  // Even with no revision to withdraw, a revocation is what keeps the day closed if the state is lost.
  if (standing > 0 ? standing <= revoked : state.closed_by_operator && revoked > recorded.revision) {
    const request = { kind: "revoke", ...(await lastDecision(context, state, "revoked")) } as const;
    return (await takeAsPublished(standing || revoked)).set({ request });
  }
  if (!isRejectedAfter(state, recorded.rejected)) return undefined;
  const given = await lastDecision(context, state, "rejected");
  // A migration has published the older revision again, under a number past the rejected one.
  if (state.state !== "rejected") change.recoverRejection(state.revision + 1, given).set({ unannounced: false });
  return closeRejected(change, given);
}
