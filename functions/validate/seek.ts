import { ignoreConflict } from "../../shared/base/errors.js";
import { PRODUCT_VERSION } from "../../shared/base/version.js";
import { commit } from "../../shared/lifecycle/commit.js";
import type { Context } from "../../shared/lifecycle/context.js";
import type { StageMessage } from "../../shared/lifecycle/messages.js";
import { Change, stageOf } from "../../shared/lifecycle/transitions.js";

/**
 * A seek delivers the same messages again, and nothing tells them from duplicates. So one reopens a quarantined dataset
 * only if judging it again could give another answer.
 */
export async function reopenIfOutdated(context: Context, { id, action }: StageMessage): Promise<void> {
  if (action) return;
  const state = await context.platform.state.get(id);
  if (state?.state !== "quarantined" || !state.judged || stageOf(state) || state.closed_by_operator) return;
  const isSamePolicy = state.judged.policy_hash === context.config.settings(state.feed, state.stream).hash;
  if (isSamePolicy && state.judged.product_version === PRODUCT_VERSION) return;
  const reason = `${isSamePolicy ? "tickgate's version" : "the policy"} has changed since it was judged`;
  await commit(context, new Change(state, "seek", context.now()).to("in_validation", reason)).catch(ignoreConflict);
}
