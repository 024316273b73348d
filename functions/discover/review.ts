import { toMicros, type Window } from "../../shared/base/time.js";
import { openRecording } from "../../shared/input/listing/recording.js";
import { isBehindChain, judgingAgain } from "../../shared/lifecycle/chain.js";
import type { Context } from "../../shared/lifecycle/context.js";
import { dayDrift, judgedFiles, standbyDrifts } from "../../shared/lifecycle/drift.js";
import { closesAt } from "../../shared/lifecycle/policy.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { Change, isGivenUp } from "../../shared/lifecycle/transitions.js";
import type { Sighting } from "./sightings.js";

export const ACTOR = "discover";

export const isDue = (context: Context, { due_at }: DatasetState): boolean =>
  due_at !== null && new Date(due_at) <= context.now();

/** What to do about a dataset on which no stage is at work. */
export async function review(
  context: Context,
  state: DatasetState,
  sighting: Sighting | undefined,
): Promise<Change | undefined> {
  const change = new Change(state, ACTOR, context.now()).set(sighting?.seen ?? {});
  const touched = sighting !== undefined && sighting.seen.listing !== state.listing;
  if (state.state === "incomplete") {
    if (isDue(context, state)) return change.to("in_validation", "the wait is over");
    if (state.waiting_for === "tail" && change.next.has_later_day) {
      return change.to("in_validation", "a later day has begun");
    }
    if (!touched) return undefined;
    const open = state.waiting_for === "window" && (await isStillOpen(context, state, sighting));
    return open ? change : change.to("in_validation", "more data arrived");
  }
  if (isGivenUp(state) && isDue(context, state)) return change.to("in_validation", "it is tried again");
  if (!touched) return undefined;
  if (state.closed_by_operator) return change;
  const { store, listing } = sighting;
  const [judged, isPromoted] = [await judgedFiles(context.platform, state), state.state === "promoted"];
  const hasNewClash = listing.folders.length > 1 !== state.raw.folders.length > 1;
  const drift = hasNewClash ? "changed" : await dayDrift(store, listing, judged, isPromoted);
  if (drift === "changed") return change.to("discovered", "the raw content changed");
  if (drift === "none" && (await isBehindChain(context, state)))
    return judgingAgain(change, ACTOR, "its raw files are back, and the day before has changed");
  // Like another day before, a standby makes a new revision only if the tables would differ.
  const hasNewStandby = judged && (await standbyDrifts(store, listing, judged, isPromoted)).includes("changed");
  return hasNewStandby ? judgingAgain(change, ACTOR, "a standby's files changed") : change;
}

/** A day that is still being recorded changes every few minutes, and is not worth judging each time. */
async function isStillOpen(context: Context, state: DatasetState, { store, listing }: Sighting): Promise<boolean> {
  const { window } = await openRecording(store, listing, context.config.catalog.venues);
  const closes = closesAt(window as Window, context.config.settings(state.feed, state.stream).policy);
  return closes === toMicros(state.due_at ?? "");
}
