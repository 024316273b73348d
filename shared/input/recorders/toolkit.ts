/** What a user's module needs to declare a recorder. */

export { type FileHead, type Line, MISFIT, OWN_LINE, type Recorder, type Stamps } from "../../model/recorder.js";
export { defineRecorder } from "./define.js";
export { readTime } from "./time.js";
