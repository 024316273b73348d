import { integer, micros, optional } from "../../model/fields.js";
import type { Recorder } from "../../model/recorder.js";

/** Lines of ssmd that another program has passed on still have these. */
const USUAL_STAMPS = { ts_recv: optional(micros("_received_at")), recorder_seq: optional(integer("_nats_seq")) };

export const defineRecorder = (recorder: Omit<Recorder, "stamps"> & Partial<Recorder>): Recorder => ({
  stamps: USUAL_STAMPS,
  ...recorder,
});

/** Whether most of the lines pass. A file may begin with a banner, or with the end of a line that was cut. */
export const most = <T>(lines: readonly T[], test: (line: T) => unknown): boolean =>
  lines.length > 0 && 2 * lines.filter(test).length >= lines.length;
