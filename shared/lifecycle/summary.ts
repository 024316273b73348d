import type { DatasetState } from "./state.js";
import { stageOf } from "./transitions.js";

/** What a cycle needs to know of every dataset. A state store gives it without a read for each. */
export interface Summary {
  listing: string;
  /** How far into the dataset's promotion records its state has come. See `positionOf`. */
  records: number;
  /** Whether a stage's work waits for room, or takes some up. Work that is failing takes none. */
  work: "none" | "queued" | "sent";
}

/** Records come in one order: revision 1, perhaps its revocation, revision 2, and so on. This numbers them. */
export const positionOf = (revision: number, isRevoked: boolean): number => 2 * revision + Number(isRevoked);

function recordsKnown({ state, revision, published_revision, first_promoted_at }: DatasetState): number {
  if (published_revision !== null) return positionOf(published_revision, false);
  if (first_promoted_at === null) return 0;
  return positionOf(state === "revoked" ? revision : revision - 1, true);
}

export const summarize = (state: DatasetState): Summary => ({
  listing: state.listing,
  records: recordsKnown(state),
  work: !stageOf(state) ? "none" : state.queued ? "queued" : state.error === null ? "sent" : "none",
});
