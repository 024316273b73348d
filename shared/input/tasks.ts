import type { Recorder } from "../model/recorder.js";
import type { Task } from "../model/tasks.js";
import type { Venue } from "../model/venue.js";
import type { DecodedLines, LineDecoder } from "./decode/line-decoder.js";
import type { Envelope } from "./recorders/envelope.js";
import type { RunRequest, RunResult } from "./recorders/ssmd/parquet/decode-run.js";

export interface LinesRequest {
  feed: string;
  envelope: Envelope;
  /** For a frame that names none. */
  instrument: string | undefined;
  /** Tells one pass over a recording from the next. */
  pass: string;
  sampleLimit: number;
  bytes: Uint8Array;
  length: number;
  output: SharedArrayBuffer;
}

/** A thread's decoders keep the layouts that they have learnt, and their compiled code, from block to block. */
const decoders = new WeakMap<Venue, Map<string | Recorder, { decoder: LineDecoder; pass: string }>>();

export const decodeLinesTask: Task<LinesRequest, DecodedLines> = {
  name: "decodeLines",
  async perform({ envelope, instrument, pass, sampleLimit, bytes, length, output }, venue) {
    const [{ LineDecoder }, { recorderOf }] = await Promise.all([
      import("./decode/line-decoder.js"),
      import("./recorders/envelope.js"),
    ]);
    const recorder = envelope.given ?? `${envelope.name} ${envelope.module}`;
    const declared = await recorderOf(envelope);
    const ofVenue = decoders.get(venue) ?? new Map();
    decoders.set(venue, ofVenue);
    const kept = ofVenue.get(recorder);
    // One recording's odd layouts must not slow the next.
    const isFit = kept && (kept.pass === pass || !kept.decoder.isCluttered);
    const decoder: LineDecoder = isFit ? kept.decoder : new LineDecoder(venue, declared);
    // A decoder that throws is left half-way through a batch, so it is kept only after it has finished.
    ofVenue.delete(recorder);
    const { batch, buffer } = decoder.decode(bytes, length, output, sampleLimit, instrument);
    ofVenue.set(recorder, { decoder, pass });
    return { result: batch, moved: buffer instanceof ArrayBuffer ? [buffer] : [] };
  },
};

export const decodeParquetTask: Task<RunRequest, RunResult> = {
  name: "decodeParquet",
  perform: async (request, venue) => (await import("./recorders/ssmd/parquet/decode-run.js")).decodeRun(venue, request),
};
