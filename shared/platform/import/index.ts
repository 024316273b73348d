import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../../base/errors.js";
import { sumOf } from "../../base/numbers.js";
import { toDate } from "../../base/time.js";
import { compareText, listed } from "../../base/wording.js";
import { SocketWatch } from "../../input/lines/sockets.js";
import type { Surveyed } from "../../input/lines/survey.js";
import { isParquet, withoutNumbers } from "../../input/listing/files.js";
import { baseName } from "../../input/listing/listing.js";
import { FRAMES_IN_PARQUET } from "../../input/recorders/refusals.js";
import type { Config } from "../../judge/config/config.js";
import { identityOf } from "../../model/identity.js";
import type { ObjectInfo } from "../../model/store.js";
import type { TaskRunner } from "../../model/tasks.js";
import { requireVenue } from "../../venues/index.js";
import { takeLock } from "../local/lock.js";
import { refuseOutput } from "../local/outputs.js";
import { isBucketUrl } from "../raw.js";
import { listCandidates, mayBeCapture, sortOut, surveyAll } from "./captures.js";
import type { PieceSet } from "./copies.js";
import { CaptureCutter, type Cut } from "./cut.js";
import { addToDay, type ImportedDay, standingIn } from "./day.js";
import { Memo, OWN_FOLDER } from "./memo.js";
import { resume } from "./resume.js";

export interface ImportOptions {
  config: Config;
  workers: TaskRunner;
  feed: string;
  stream: string;
  /** The raw root. */
  into: string;
  partDay?: boolean | undefined;
  /** A changed copy of a capture takes the place of the one that was imported. */
  replace?: boolean | undefined;
  progress?(done: number, total: number): void;
  /** Called if another import of this stream has to finish first. */
  onWait?(): void;
}

export interface Imported {
  days: ImportedDay[];
  envelopes: string[];
  notes: string[];
}

const dateOf = (piece: string): string => piece.slice(0, 10);

/** Cuts captures into the day folders of a stream. No day is written until every capture has been read. */
export async function importCaptures(paths: readonly string[], options: ImportOptions): Promise<Imported> {
  const { config, workers, stream, into, partDay = false, replace = false } = options;
  const { venues } = config.catalog;
  const venue = requireVenue(venues, options.feed);
  const { feed } = venue;
  if ([into, ...paths].some(isBucketUrl))
    throw new UsageError("import reads and writes local files: import to a folder, and then upload that");
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(stream))
    throw new UsageError(`the stream "${stream}" names a folder, and takes up to 64 letters, digits, ".", "-" and "_"`);
  refuseOutput(into, "--into");
  const { store, candidates } = await listCandidates(paths);
  if (!candidates.some(mayBeCapture)) {
    const hint = candidates.some(({ name }) => isParquet(baseName(name)))
      ? `: for ssmd's Parquet, use "tickgate manifest". ${FRAMES_IN_PARQUET}`
      : "";
    throw new UsageError(`there is no file with an exchange's messages in ${paths.join(", ")}${hint}`);
  }

  const streamFolder = join(into, feed, stream);
  const staging = join(streamFolder, OWN_FOLDER, "staging");
  mkdirSync(dirname(staging), { recursive: true });
  const unlock = await takeLock(join(dirname(staging), "lock"), () => options.onWait?.());
  try {
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging);
    const memo = new Memo(streamFolder);
    const { done, unread, skipped } = await sortOut(store, candidates, venues, replace ? undefined : memo);
    const reading = { ...config.catalog, recorder: config.settings(feed, stream).recorder };
    const surveyed = await surveyAll(store, unread, venue, reading);

    const total = sumOf(unread.map(({ object, known }) => object.size - (known?.size ?? 0)));
    let read = 0;
    const onRead = (bytes: number): void => {
      read += bytes;
      options.progress?.(Math.min(read, total), total);
    };
    workers.expect(total, venue);
    const pass = { id: randomUUID(), store, venue, workers, checksums: false, sampleLimit: 0, onRead };
    const cutting = { pass, sockets: new SocketWatch(venue), staging, streamFolder };
    const cuts: (Cut & { object: ObjectInfo; earlier: string[] })[] = [];
    const lastDone = [...done.values()].at(-1)?.pieces.map(dateOf).at(-1);
    for (const [at, { object, parts, known }] of unread.entries()) {
      const isWhole = parts.length === 1 && parts[0].damage !== "corrupt";
      const resumed = isWhole && known?.bookmark ? await resume(store, parts[0], known.bookmark) : undefined;
      const dateBefore = [...(cuts.at(-1)?.pieces.keys() ?? [])].at(-1) ?? lastDone;
      const cut = await new CaptureCutter(surveyed[at], cutting).cut(
        parts,
        resumed,
        datesBeside(surveyed, at, dateBefore),
      );
      const { fault } = cutting.sockets;
      if (fault) throw new UsageError(`${fault.file}: ${fault.detail}`);
      const earlier = resumed && known ? known.pieces.filter((piece) => dateOf(piece) !== resumed.date) : [];
      cuts.push({ ...cut, object, earlier });
    }

    const standing = [...[...done.values()].flatMap(({ pieces }) => pieces), ...cuts.flatMap(({ earlier }) => earlier)];
    const dates = [...new Set([...standing.map(dateOf), ...cuts.flatMap(({ pieces }) => [...pieces.keys()])])];
    if (dates.length === 0) throw new UsageError(`there is no ${feed} data with a time in ${listed(paths)}`);
    // A folder that is not ours stops the import before any day has changed.
    for (const date of dates) standingIn(join(streamFolder, date));
    const days: ImportedDay[] = [];
    const sets = new Map<string, PieceSet>();
    for (const date of dates.sort(compareText)) {
      const staged = cuts.flatMap(({ pieces }) => pieces.get(date) ?? []);
      const place = { folder: join(streamFolder, date), staging, partDay, replace, dates };
      const { day, set } = await addToDay(identityOf(feed, stream, date), staged, place);
      days.push(day);
      sets.set(date, set);
    }

    const reads = new Map(done);
    for (const { object, earlier, pieces, bookmark } of cuts) {
      const held = [...pieces].map(([date, piece]) => `${date}/${sets.get(date)?.holderOf(piece).entry.name}`);
      const isOwn = held.includes(`${bookmark?.date}/${bookmark?.entry.name}`);
      const { name, generation, size } = object;
      reads.set(name, { generation, size, pieces: [...earlier, ...held], bookmark: isOwn ? bookmark : undefined });
    }
    memo.save(reads, store.location, staging);
    const [conflict] = [...sets.values()].flatMap(({ conflicts }) => conflicts);
    if (conflict) throw new UsageError(conflict);
    const notes = skipped.length > 0 ? [`left out, since they hold no exchange's messages: ${listed(skipped)}`] : [];
    const envelopes = [...new Set(surveyed.flatMap(({ label }) => label ?? []))];
    return { days, envelopes, notes: [...notes, ...cuts.flatMap(({ note }) => note ?? [])] };
  } finally {
    rmSync(staging, { recursive: true, force: true });
    unlock();
  }
}

/** The dates in which a capture can lie, going by those named just before and after it. They may be on either side of midnight. */
function datesBeside(surveyed: readonly Surveyed[], at: number, dateBefore: string | undefined): string[] {
  const [before, own, after] = [-1, 0, 1].map((step) => withoutNumbers(surveyed[at + step]?.file.name ?? ""));
  const dateAfter = after === own && surveyed[at + 1].first > 0 ? toDate(surveyed[at + 1].first) : undefined;
  return [...new Set([at > 0 && before !== own && dateAfter ? undefined : dateBefore, dateAfter])].flatMap(
    (date) => date ?? [],
  );
}
