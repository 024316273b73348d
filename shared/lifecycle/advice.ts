import { DAY, toMicros } from "../base/time.js";
import { compareText, shellWord } from "../base/wording.js";
import { DEFAULT_POLICY, type Policy } from "../judge/config/schema.js";
import { type DatasetState, type HistoryEvent, isHeldForItsTables } from "./state.js";
import { isStopped, stageOf } from "./transitions.js";

/** What an operator should know and do, going by a dataset's state alone. */

/** Nothing can be done about a day that the gate rejected, or that has little usable data, so it is news for only this long. */
const NEWS_DAYS = 7;

export const isNews = (since: string, now: Date): boolean => toMicros(now) - toMicros(since) < NEWS_DAYS * DAY;

export type PolicyOf = (feed: string, stream: string) => Pick<Policy, "attention_below">;

/** The usable share of its worst table. 1 if it has no shares. */
export const leastUsable = ({ judged }: DatasetState): number => Math.min(1, ...Object.values(judged?.usable ?? {}));

/** When a promoted day's shares became known. A migration brings no new ones, and whoever waived them has seen them. */
export function sharesKnownAt({ state, basis, published, first_promoted_at, waivers }: DatasetState): string | null {
  if (state !== "promoted" || waivers.some(({ checks }) => checks.includes("usable_share"))) return null;
  return basis.startsWith("migration") ? first_promoted_at : (published?.at ?? null);
}

/** Whether it is promoted with a table of which too little can be used. */
const isBarelyUsable = (state: DatasetState, policyOf: PolicyOf): boolean =>
  state.state === "promoted" && leastUsable(state) < policyOf(state.feed, state.stream).attention_below;

/** Its window has closed, and some of its recording has not come. */
export const isWaitingForMore = ({ waiting_for }: DatasetState): boolean =>
  waiting_for === "tail" || waiting_for === "files";

/** A stage's error comes before the reason of the last transition, which may well say that all was fine. */
export const reasonOf = ({ error, reason }: DatasetState): string => error ?? reason;

const hasStalled = (state: DatasetState, now: Date): boolean =>
  stageOf(state) !== undefined && (state.error !== null || (!state.queued && new Date(state.due_at ?? 0) <= now));

/** What an operator closed is done with, unless something is amiss with the revision that was left published. */
const isDoneWith = (state: DatasetState): boolean => state.closed_by_operator && !isHeldForItsTables(state);

/** Whether the gate, and no operator, keeps it from being published. */
export const isHeldBack = (state: DatasetState): boolean => isStopped(state.state) && !isDoneWith(state);

export function needsAttention(state: DatasetState, now: Date, policyOf: PolicyOf = () => DEFAULT_POLICY): boolean {
  if (hasStalled(state, now)) return true;
  if (isDoneWith(state)) return false;
  if (state.state === "rejected") return isNews(state.updated_at, now);
  const known = sharesKnownAt(state);
  if (known) return isNews(known, now) && isBarelyUsable(state, policyOf);
  // A day that is still being recorded is as it should be.
  if (state.state === "incomplete") return state.waiting_for !== "window" || new Date(state.due_at ?? 0) <= now;
  return state.state === "quarantined";
}

/** The share of the day that readers lack. A day that is not published lacks all of it. */
const harmOf = (state: DatasetState): number => (state.state === "promoted" ? 1 - leastUsable(state) : 1);

/** The worst first. Of days that are not published, that is the one with the least usable data, and then the newest. */
export const byHarm = (a: DatasetState, b: DatasetState): number =>
  harmOf(b) - harmOf(a) ||
  (isAbsent(a) ? 0 : leastUsable(a)) - (isAbsent(b) ? 0 : leastUsable(b)) ||
  compareText(b.date, a.date);

export interface Step {
  /** What the command does, to be read before it is run. */
  does: string;
  command: string;
}

/** The commands refuse this, so one that is pasted unchanged does nothing. */
const REASON = "--reason '...'";

/** The commands that would take the dataset further. None undoes what an operator decided. */
export function nextSteps(state: DatasetState): Step[] {
  const id = shellWord(state.id);
  const replay = (does: string): Step => ({ does, command: `tickgate replay ${id}` });
  if (stageOf(state)) return state.error === null ? [] : [replay("To try the stage again, once its error is mended")];
  if (isWaitingForMore(state) && state.listing !== "") {
    const does = "To judge it as it stands, if you know that no more of it will come";
    return [{ does, command: `tickgate replay ${id} --as-it-stands` }];
  }
  if (isDoneWith(state) || state.state !== "quarantined") return [];
  const reject = {
    does: "To close it without promoting it, with your reason in place of the dots",
    command: `tickgate reject ${id} ${REASON}`,
  };
  if (state.listing === "") return [reject];
  const again = replay("To judge it again after a change of files or config, and promote it if it passes");
  if (state.held_by.length === 0) return [again, reject];
  const release = {
    does: "To promote it in spite of what failed, with your reason in place of the dots",
    command: `tickgate release ${id} --waive ${state.held_by.join(",")} ${REASON}`,
  };
  return [release, again, reject];
}

export const showStep = ({ id }: DatasetState): Step => ({
  does: "To see why",
  command: `tickgate show ${shellWord(id)}`,
});

export const nextCommand = (state: DatasetState): string | undefined => nextSteps(state)[0]?.command;

/** What to do, or to leave alone, where that is no command. */
export function adviceOf(state: DatasetState): string | undefined {
  if (stageOf(state))
    return state.error === null
      ? "It is not finished yet. If no run is working on it now, the next one will."
      : undefined;
  if (isDoneWith(state)) {
    return "An operator closed this day, and nothing is left to do. Replaying it by its id would reopen it, and promote it if it passes.";
  }
  if (state.state === "rejected") return "It has no row to promote. Check what the recorder subscribes to.";
  if (state.state === "incomplete" && state.waiting_for === "window") return "It is judged once its window has closed.";
  if (state.state === "incomplete" || (state.state === "quarantined" && state.listing === "")) {
    return "Check that the recorder is running, and that its files reach the raw root. The next run takes them up.";
  }
  return undefined;
}

/** An expected day of which no file has come. */
export const isAbsent = ({ listing, judged, first_promoted_at }: DatasetState): boolean =>
  listing === "" && !judged?.lines.total && first_promoted_at === null;

export interface Decision {
  what: string;
  actor: string;
  at: string;
  reason: string;
}

/** What operators decided that still holds for this dataset: its waivers, and its rejection or revocation. */
export function decisionsOf(state: DatasetState, history: readonly HistoryEvent[]): Decision[] {
  const waivers = state.waivers.map(({ checks, ...signed }) => ({ what: `${checks.join(", ")} waived`, ...signed }));
  const closing = isDoneWith(state) && !stageOf(state) ? history.at(-1) : undefined;
  if (!closing) return waivers;
  const { actor, at, reason } = closing;
  return [...waivers, { what: closing.state === "rejected" ? "Rejected" : "Revoked", actor, at, reason }];
}
