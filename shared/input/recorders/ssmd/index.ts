import { integer, micros, optional } from "../../../model/fields.js";
import type { Recorder } from "../../../model/recorder.js";

/** It splices its stamps in before a frame's last brace. Older files have none, so this reads bare frames too. */
export const ssmd: Recorder = {
  name: "ssmd",
  stamps: { ts_recv: optional(micros("_received_at")), recorder_seq: optional(integer("_nats_seq")) },
};
