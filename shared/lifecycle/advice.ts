import { DAY, toMicros } from "../base/time.js";
import { shellWord } from "../base/wording.js";
import type { DatasetState } from "./state.js";
import { stageOf } from "./transitions.js";

/** What an operator should know and do, going by a dataset's state alone. */

/** Nothing can be done about a day that the gate rejected, so it is news for only this long. */
const NEWS_DAYS = 7;

/** A stage's error comes before the reason of the last transition, which may well say that all was fine. */
export const reasonOf = ({ error, reason }: DatasetState): string => error ?? reason;

const hasStalled = (state: DatasetState, now: Date): boolean =>
  stageOf(state) !== undefined && (state.error !== null || (!state.queued && new Date(state.due_at ?? 0) <= now));

export function needsAttention(state: DatasetState, now: Date): boolean {
  if (hasStalled(state, now)) return true;
  if (state.closed_by_operator) return false;
  if (state.state === "rejected") return toMicros(now) - toMicros(state.updated_at) < NEWS_DAYS * DAY;
  // A day that is still being recorded is as it should be.
  if (state.state === "incomplete") return state.waiting_for !== "window" || new Date(state.due_at ?? 0) <= now;
  return state.state === "quarantined";
}

/** The command that would take the dataset further, if an operator's command would. */
export function nextCommand(state: DatasetState): string | undefined {
  const id = shellWord(state.id);
  if (stageOf(state)) return state.error === null ? undefined : `tickgate replay ${id}`;
  if (state.closed_by_operator) return `tickgate replay ${id}`;
  if (state.state !== "quarantined") return undefined;
  if (state.held_by.length > 0) return `tickgate release ${id} --waive ${state.held_by.join(",")} --reason '...'`;
  return state.listing === "" ? `tickgate reject ${id} --reason '...'` : `tickgate replay ${id}`;
}
