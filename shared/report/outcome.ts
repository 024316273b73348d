import type { DatasetState } from "../lifecycle/state.js";
import type { Status } from "../model/result.js";

/** How a day looks at a glance. The mark tells outcomes apart for those who cannot go by colour. */
export const OUTCOMES = {
  clean: { label: "Promoted", tone: "good", mark: "" },
  warned: { label: "Promoted with warnings", tone: "warn", mark: "!" },
  released: { label: "Released by waiver", tone: "waived", mark: "w" },
  quarantined: { label: "Quarantined", tone: "bad", mark: "×" },
  absent: { label: "Not arrived", tone: "absent", mark: "?" },
  incomplete: { label: "Incomplete", tone: "wait", mark: "…" },
  working: { label: "In progress", tone: "wait", mark: "›" },
  rejected: { label: "Rejected", tone: "off", mark: "×" },
  revoked: { label: "Revoked", tone: "off", mark: "–" },
} as const;

export type Outcome = (typeof OUTCOMES)[keyof typeof OUTCOMES];
export type Tone = Outcome["tone"];

export const STATUS_TONES: Record<Status, Tone> = { pass: "good", warn: "warn", fail: "bad", skip: "off" };

export function outcomeOf({ state, waivers, judged, listing }: DatasetState): Outcome {
  if (state === "promoted") {
    if (waivers.length > 0) return OUTCOMES.released;
    return judged?.status === "pass" ? OUTCOMES.clean : OUTCOMES.warned;
  }
  if (state === "rejected" || state === "revoked") return OUTCOMES[state];
  if (state === "incomplete" || state === "quarantined") return listing === "" ? OUTCOMES.absent : OUTCOMES[state];
  return OUTCOMES.working;
}
