import { storeClosing } from "../../shared/lifecycle/closings.js";
import type { Context } from "../../shared/lifecycle/context.js";
import type { Judgement } from "../../shared/lifecycle/judge.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";

/** Stores the closing state of a day that is whole, and gives the fields that place the day in its chain. */
export async function linkOf(
  { platform }: Context,
  { link, wait, closing }: Judgement,
): Promise<Partial<Pick<DatasetState, "closing" | "linked_to">>> {
  const closed = wait ? undefined : closing();
  return { linked_to: link, ...(closed && { closing: await storeClosing(platform.work, closed) }) };
}
