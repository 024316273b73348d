import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../../base/errors.js";
import { sumOf } from "../../base/numbers.js";
import { compareText, listed } from "../../base/wording.js";
import { FileLines } from "../../input/lines/file.js";
import { SocketWatch } from "../../input/lines/sockets.js";
import { survey } from "../../input/lines/survey.js";
import { looseRecording } from "../../input/listing/recording.js";
import { parsed } from "../../input/recorders/frames.js";
import type { Config } from "../../judge/config/config.js";
import { identityOf } from "../../model/identity.js";
import { jsonBytes } from "../../model/objects.js";
import type { ObjectInfo } from "../../model/store.js";
import type { TaskRunner } from "../../model/tasks.js";
import { requireVenue } from "../../venues/index.js";
import { takeLock } from "../local/lock.js";
import { refuseOutput } from "../local/outputs.js";
import { isBucketUrl } from "../raw.js";
import { findCaptures } from "./captures.js";
import { cutCapture } from "./cut.js";
import { addToDay, type ImportedDay, standingIn } from "./day.js";
import type { Piece } from "./piece.js";

export interface ImportOptions {
  config: Config;
  workers: TaskRunner;
  feed: string;
  stream: string;
  /** The raw root. */
  into: string;
  partDay?: boolean | undefined;
  progress?(done: number, total: number): void;
  /** Called if another import of this stream has to finish first. */
  onWait?(): void;
}

export interface Imported {
  days: ImportedDay[];
  envelopes: string[];
  notes: string[];
}

/** In a stream's folder. It holds the lock, the staged pieces, and what is known of captures that were read before. */
const OWN_FOLDER = ".tickgate-import";

/** For each capture, the generation that was read and the pieces that it gave. This only saves time, and may be lost. */
const readBefore = z
  .record(z.string(), z.object({ generation: z.string(), pieces: z.array(z.string().regex(/^\d{4}-\d\d-\d\d\//)) }))
  .catch({});

/** Cuts captures into the day folders of a stream. No day is written until every capture has been read. */
export async function importCaptures(paths: readonly string[], options: ImportOptions): Promise<Imported> {
  const { config, workers, stream, into, partDay = false } = options;
  const { venues } = config.catalog;
  const venue = requireVenue(venues, options.feed);
  const { feed } = venue;
  if ([into, ...paths].some(isBucketUrl))
    throw new UsageError("import reads and writes local files: import to a folder, and then upload that");
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(stream))
    throw new UsageError(`the stream "${stream}" names a folder, and takes up to 64 letters, digits, ".", "-" and "_"`);
  refuseOutput(into, "--into");
  const { store, objects, skipped } = await findCaptures(paths, venues);

  const own = join(into, feed, stream, OWN_FOLDER);
  const [staging, memo] = [join(own, "staging"), join(own, "captures.json")];
  const folderOf = (date: string): string => join(into, feed, stream, date);
  mkdirSync(own, { recursive: true });
  const unlock = await takeLock(join(own, "lock"), () => options.onWait?.());
  try {
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging);
    const known = readBefore.parse(existsSync(memo) && parsed(readFileSync(memo, "utf8")));
    const isDone = ({ name, generation }: ObjectInfo): boolean =>
      known[name]?.generation === generation &&
      known[name].pieces.every((piece) => existsSync(join(into, feed, stream, piece)));
    const days = new Map(
      objects
        .filter(isDone)
        .flatMap(({ name }) => known[name].pieces.map((piece): [string, Piece[]] => [piece.slice(0, 10), []])),
    );

    const { files } = looseRecording(
      store,
      objects.filter((object) => !isDone(object)),
      feed,
    );
    const surveyed = await survey(store, files, venue, {
      ...config.catalog,
      recorder: config.settings(feed, stream).recorder,
    });
    const refused = surveyed.find(({ refusal }) => refusal);
    if (refused) throw new UsageError(`${refused.file.name}: ${refused.refusal}`);

    const total = sumOf(files.map(({ object }) => object.size));
    let done = 0;
    const onRead = (bytes: number): void => {
      done += bytes;
      options.progress?.(done, total);
    };
    const pass = {
      id: randomUUID(),
      store,
      venue,
      workers,
      checksums: false,
      sampleLimit: 0,

      onRead,
    };
    workers.expect(total, venue);
    const sockets = new SocketWatch(venue);
    const notes = skipped.length > 0 ? [`left out, as not lines of frames: ${listed(skipped)}`] : [];
    for (const capture of surveyed) {
      const lines = new FileLines(capture, pass);
      const { pieces, note } = await cutCapture(capture, lines, staging, sockets).finally(() => lines.stop());
      if (sockets.fault) throw new UsageError(`${sockets.fault.file}: ${sockets.fault.detail}`);
      if (note) notes.push(note);
      for (const [date, piece] of pieces) days.set(date, [...(days.get(date) ?? []), piece]);
      const { name, generation } = capture.file.object;
      known[name] = { generation, pieces: [...pieces].map(([date, { entry }]) => `${date}/${entry.name}`) };
    }

    if (days.size === 0) throw new UsageError(`there is no ${feed} data with a time in ${listed(paths)}`);
    // A folder that is not ours stops the import before any day has changed.
    for (const date of days.keys()) standingIn(folderOf(date));
    const imported: ImportedDay[] = [];
    for (const [date, pieces] of [...days].sort(([a], [b]) => compareText(a, b)))
      imported.push(
        await addToDay(identityOf(feed, stream, date), pieces, { folder: folderOf(date), staging, partDay }),
      );
    writeFileSync(join(staging, "captures.json"), jsonBytes(known));
    renameSync(join(staging, "captures.json"), memo);
    return { days: imported, envelopes: [...new Set(surveyed.flatMap(({ label }) => label ?? []))], notes };
  } finally {
    rmSync(staging, { recursive: true, force: true });
    unlock();
  }
}
