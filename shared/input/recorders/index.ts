import type { Recorder } from "../../model/recorder.js";
import { ssmd } from "./ssmd/index.js";

export const RECORDERS: readonly Recorder[] = [ssmd];

export const recorderNamed = (name: string): Recorder => RECORDERS.find((known) => known.name === name) as Recorder;
