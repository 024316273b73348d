import { storeClosing } from "../../shared/lifecycle/closings.js";
import type { Context } from "../../shared/lifecycle/context.js";
import { isOfPublishedFiles } from "../../shared/lifecycle/drift.js";
import type { Judgement } from "../../shared/lifecycle/judge.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";

/**
 * Stores the closing state of a day that is whole, and gives the fields that place the day in its chain. `state` is the
 * one that was judged. If that is promoted, its tables were found to be right as they are.
 */
export async function linkOf(
  { platform }: Context,
  state: DatasetState,
  { link, wait, closing: close, report }: Judgement,
): Promise<Partial<Pick<DatasetState, "closing" | "linked_to" | "published">>> {
  const closed = wait ? undefined : close();
  if (!closed) return { linked_to: link };
  const own = { linked_to: link, closing: await storeClosing(platform.work, closed) };
  const { published } = state;
  if (!published) return own;
  if (state.state === "promoted")
    return { ...own, published: { ...published, opened_from: link, closing: own.closing } };
  return (await isOfPublishedFiles(platform.canonical, state, report))
    ? { ...own, published: { ...published, closing: own.closing } }
    : own;
}
