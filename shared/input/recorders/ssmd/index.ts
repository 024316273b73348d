import { defineRecorder } from "../define.js";

/** It splices its stamps in before a frame's last brace. Older files have none, so this reads bare frames too. */
export const ssmd = defineRecorder({ name: "ssmd" });
