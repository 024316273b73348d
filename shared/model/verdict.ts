import type { Window } from "../base/time.js";
import { percent } from "../base/wording.js";
import type { Incident, Sample, Status } from "./result.js";

/** An incident as a check gives it. The runner adds the check's name and the severity. */
export type Finding = Omit<Incident, "check" | "severity" | "affects"> & Partial<Pick<Incident, "affects">>;

/** A stretch in which any message may have been lost. A snapshot up to `slack` before its end still comes after the loss. */
export interface Hole extends Window {
  why: string;
  slack?: number;
}

export interface Verdict {
  /** Books that have no numbers of their own are untrusted from each of these until they are shown to be right. */
  holes?: readonly Hole[];
  status: Status;
  /** One sentence, with the measured value and the limit. For `skip`, why. */
  detail: string;
  /** The usual cause of this finding and what to do, where the check's general remedy would not fit. */
  cause?: string;
  metrics?: Record<string, unknown>;
  samples?: readonly Sample[];
  /** The stretches that a backtest should avoid. A meter gathers them with `Incidents`, which bounds their number. */
  incidents?: readonly Finding[];
}

export const skip = (why: string): Verdict => ({ status: "skip", detail: why });

export const grade = (fails: boolean, warns: boolean): Status => (fails ? "fail" : warns ? "warn" : "pass");

/** The end of a detail: the limits that a rate was held against. */
export const limitsText = (warn: number, fail: number): string =>
  `${warn === 0 ? "any warns" : `warn limit ${percent(warn)}`}, fail limit ${percent(fail)}`;

export const aboutFile = (file: string, detail: string): Sample => ({ file, line: null, detail });

export const aboutDataset = (detail: string): Sample => ({ file: null, line: null, detail });
