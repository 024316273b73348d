import type { Recorder } from "../model/recorder.js";
import type { LineTally } from "../model/source-traits.js";
import type { Venue } from "../model/venue.js";
import { readRawLines } from "./lines/source.js";
import type { Recording } from "./listing/recording.js";
import type { RecorderSettings } from "./recorders/settings.js";
import { ssmd } from "./recorders/ssmd/index.js";
import type { Source } from "./source.js";

/** Raw lines, which leave nothing out and have nothing to add to a check's verdict. */
const rawLines = (recording: Recording, recorder: Recorder): Source => ({
  read: (request) => readRawLines(request, recorder),
  envelope: recorder.name,
  isRounded: false,
  mixesSubscriptions: false,
  whyHolesAreMoot: undefined,
  listedFiles: recording.archive?.files.length ?? 0,
  isCounted: false,
  omitted: () => 0,
  audit: ({ own }) => own(),
});

/** What the config says of how to read a stream. */
export interface Reading {
  venues: readonly Venue[];
  recorders: readonly Recorder[];
  recorder: RecorderSettings | undefined;
}

/** The way to read a recording's files, and what they can tell. */
export async function openSource(
  recording: Recording,
  venue: Venue,
  ledger: LineTally,
  _reading: Reading,
): Promise<Source> {
  const lines = rawLines(recording, ssmd);
  if (recording.source === "jsonl" && recording.sources.parquet.files.length === 0) return lines;
  return (await import("./recorders/ssmd/source.js")).withParquet(lines, { recording, venue, ledger });
}
