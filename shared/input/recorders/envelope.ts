import type { Recorder } from "../../model/recorder.js";
import { RECORDERS } from "./index.js";
import type { RecorderSettings } from "./settings.js";
import { wrapper } from "./wrapper.js";

/** A recorder holds functions, so a thread is told where to find its own copy. */
export interface Envelope {
  name: string;
  module?: string | undefined;
  settings?: RecorderSettings | undefined;
  /** One that code passed to the library. It exists on the calling thread alone. */
  given?: Recorder | undefined;
}

export function envelopeOf(recorder: Recorder, settings?: RecorderSettings): Envelope {
  const { name, module } = recorder;
  return { name, module, settings, given: module || settings || RECORDERS.includes(recorder) ? undefined : recorder };
}

export async function recorderOf({ name, module, settings, given }: Envelope): Promise<Recorder> {
  if (settings) return wrapper(settings);
  const recorders: readonly Recorder[] = module ? (await import(module)).recorders : RECORDERS;
  return given ?? (recorders.find((known) => known.name === name) as Recorder);
}
