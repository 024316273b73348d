import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a server with a large heap of objects. A command is brief, and its columns lie outside the heap. */
export const ENGINE_FLAGS = {
  // The young generation is large enough by now. Over a long day Node 24 would let it grow to 128 MB.
  onceLoaded: ["--semi-space-growth-factor=1"],
  // Most of a small day's code runs too briefly to pay for being optimised. The flag for that changed after Node 20.
  forBackfill: [
    process.versions.node.startsWith("20.") ? "--interrupt-budget=800000" : "--invocation-count-for-turbofan=30000",
  ],
};

export function setEngineFlags(when: keyof typeof ENGINE_FLAGS): void {
  for (const flag of ENGINE_FLAGS[when]) setFlagsFromString(flag);
}
