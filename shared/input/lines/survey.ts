import { mapConcurrently } from "../../base/concurrently.js";
import { PARALLEL_REQUESTS, sha256 } from "../../model/objects.js";
import type { FileHead, Recorder } from "../../model/recorder.js";
import type { ObjectReader } from "../../model/store.js";
import type { Venue } from "../../model/venue.js";
import { baseName } from "../listing/listing.js";
import type { FileFault } from "../listing/recording.js";
import { most } from "../recorders/define.js";
import { guessesFor, type Reading } from "../recorders/detect.js";
import { type Envelope, envelopeOf } from "../recorders/envelope.js";
import { binaryFormOf, formOf, refusalOf } from "../recorders/refusals.js";
import type { RecorderSettings } from "../recorders/settings.js";
import { ssmd } from "../recorders/ssmd/index.js";
import { type Trial, trialsOf } from "../recorders/trial.js";
import type { DataFile } from "../source.js";
import { readHead, sampledLines } from "./head.js";

/** What a file's first lines say of how to read it. */
export interface Surveyed extends Omit<Trial, "excluded" | "issues" | "last"> {
  file: DataFile;
  /** Its place among the recording's files. */
  index: number;
  envelope: Envelope;
  /** The envelope, for the report. Undefined for a file with no lines. */
  label: string | undefined;
  /** For a frame that names none. */
  instrument: string | undefined;
  /** ssmd's own numbers give its lines their order, and show those that come twice. */
  isNumbered: boolean;
  /** The recorder's number on its first line that has one, or NaN. */
  firstNumber: number;
  /** Whether it has a line of this time or later. That can take a read of the whole file. */
  reaches(time: number): Promise<boolean>;
  /** Why it cannot be read as it is, with the way out. */
  refusal: string | undefined;
  /** A hash of each of its first lines. */
  opening: string[];
}

/** A few lines tell whose frames ssmd has recorded, and it writes many files a day. */
const NUMBERED_LINES = 12;
const hasStamps = (line: string): boolean => line.includes('"_nats_seq"') && line.includes('"_received_at"');
const UNTRIED = { middle: Number.NaN, isReceived: false, instruments: [], instrument: undefined, opening: [] };

function firstStamp(lines: readonly string[], key: string): number {
  const stamp = new RegExp(`"${key}": ?(\\d+)`);
  return Number(stamp.exec(lines.find((line) => stamp.test(line)) ?? "")?.[1]);
}

function instrumentOf({ name }: FileHead, recorder: Recorder, seen: readonly string[]): string | undefined {
  const named = recorder.instrumentOf?.(baseName(name));
  if (named && (seen.length === 0 || seen.includes(named))) return named;
  const words = baseName(name)
    .toUpperCase()
    .split(/[^A-Z0-9]+/);
  const matching = seen.length === 1 ? seen : seen.filter((instrument) => words.includes(instrument));
  return matching.length === 1 ? matching[0] : undefined;
}

export function survey(
  store: ObjectReader,
  files: readonly DataFile[],
  venue: Venue,
  reading: Reading,
): Promise<Surveyed[]> {
  const tryAs = trialsOf(venue);
  return mapConcurrently([...files.entries()], PARALLEL_REQUESTS, async ([index, file]) => {
    const lines = await readHead(
      store,
      file.object,
      (some) => some.size === NUMBERED_LINES && [...some].every(hasStamps),
    );
    const isNumbered = most(lines, (line) => line.includes('"_nats_seq"'));
    const head = { name: file.name, lines: isNumbered ? lines.slice(0, NUMBERED_LINES) : lines };
    const guesses = guessesFor(head, venue, reading);
    const isPlain = guesses[0].recorder === ssmd;
    const refusal =
      binaryFormOf(lines) ??
      (isPlain || (lines.length === 1 && lines[0].includes("\r")) ? formOf(head.lines, venue) : undefined) ??
      refusalOf(head.lines, venue, reading.venues);
    const reaches = async (recorder: Recorder, time: number): Promise<boolean> => {
      if (file.lastTime !== undefined) return file.lastTime >= time;
      for await (const some of sampledLines(store, file.object)) if (tryAs(recorder, some).last >= time) return true;
      return false;
    };
    const readBy = (recorder: Recorder, settings?: RecorderSettings) => ({
      file,
      index,
      isNumbered,
      firstNumber: firstStamp(head.lines, "_nats_seq"),
      envelope: envelopeOf(recorder, settings),
      reaches: (time: number) => reaches(recorder, time),
    });
    if (isNumbered && isPlain && guesses.length === 1)
      return { ...UNTRIED, ...readBy(ssmd), first: firstStamp(lines, "_received_at"), label: ssmd.name, refusal };

    const [{ recorder, settings, doubt, trial }] = guesses
      .map((guess) => ({ ...guess, trial: tryAs(guess.recorder, lines) }))
      .sort(
        (a, b) =>
          a.trial.excluded - b.trial.excluded ||
          Number(!!a.doubt) - Number(!!b.doubt) ||
          a.trial.issues - b.trial.issues,
      );
    const plain = isNumbered ? ssmd.name : trial.isReceived ? "stamped" : "bare";
    return {
      ...trial,
      ...readBy(recorder, settings),
      label: lines.length === 0 ? undefined : recorder === ssmd ? plain : recorder.name,
      instrument: instrumentOf(head, recorder, trial.instruments),
      refusal: refusal ?? doubt,
      opening: lines.map((line) => sha256(line).slice(0, 12)),
    };
  });
}

/** Files that begin with the same timed lines as another. Most venues' rows have no id that would show them twice. */
export function copiesAmong(surveyed: readonly Surveyed[]): FileFault[] {
  const byStart = new Map<string, Surveyed[]>();
  const shortestFirst = surveyed.toSorted((a, b) => a.file.name.length - b.file.name.length);
  return shortestFirst.flatMap((copy) => {
    if (copy.isNumbered || (Number.isNaN(copy.first) && copy.instruments.length === 0)) return [];
    const alike = byStart.get(copy.opening[0]) ?? [];
    const original = alike.find(({ opening }) => opening.every((line, at) => line === (copy.opening[at] ?? line)));
    byStart.set(copy.opening[0], [...alike, copy]);
    const detail = `it begins with the same lines as ${original?.file.name}, so they would count twice: remove the copy`;
    return original ? { file: copy.file.name, detail } : [];
  });
}
