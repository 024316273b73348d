import { Workers } from "../shared/platform/threads/workers.js";

/** The threads of this process. They have a file of their own, so that they can start while a command still loads. */
export const workers = new Workers();
