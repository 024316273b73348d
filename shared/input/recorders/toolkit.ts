/** What a user's module needs to declare a recorder. */

export type { Recorder, Stamps } from "../../model/recorder.js";
