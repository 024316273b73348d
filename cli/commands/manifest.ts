import { rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../../shared/base/errors.js";
import { isDate } from "../../shared/base/time.js";
import { counted, shellWord } from "../../shared/base/wording.js";
import { manifestFor } from "../../shared/input/listing/describe.js";
import { isRawLines, MANIFEST } from "../../shared/input/listing/files.js";
import { identifyFolder, listFolder } from "../../shared/input/listing/listing.js";
import { looseRecording } from "../../shared/input/listing/recording.js";
import { assess } from "../../shared/judge/assess.js";
import { loadConfig } from "../../shared/judge/config/config.js";
import { jsonBytes } from "../../shared/model/objects.js";
import { FileMetrics } from "../../shared/platform/local/metrics.js";
import { isBucketUrl, openRawRoot } from "../../shared/platform/raw.js";
import { findVenue, requireVenue } from "../../shared/venues/index.js";
import type { CommonOptions } from "../options.js";
import { EXIT, plain, print } from "../terminal.js";
import { workers } from "../threads.js";

type Options = CommonOptions & { feed: string; wholeDay?: boolean; force?: boolean };

/** A cycle may list the folder at any moment, and must never find half a manifest. */
async function writeWhole(path: string, bytes: Uint8Array): Promise<void> {
  const hidden = join(dirname(path), `.${basename(path)}.${process.pid}`);
  try {
    await writeFile(hidden, bytes);
    await rename(hidden, path);
  } finally {
    await rm(hidden, { force: true });
  }
}

export default async function manifest(folder: string, options: Options): Promise<number> {
  const config = await loadConfig(options.config);
  const { venues } = config.catalog;
  const { feed } = requireVenue(venues, options.feed);
  if (isBucketUrl(folder))
    throw new UsageError("tickgate never writes to a raw bucket: write the manifest before you upload");
  const store = await openRawRoot(folder);
  const placed = identifyFolder(store.location, venues);
  if (placed && placed.feed !== feed && findVenue(venues, placed.feed)) {
    throw new UsageError(`${folder} is a folder of ${placed.feed}, not of ${feed}`);
  }
  const path = join(folder, MANIFEST);
  const objects = await listFolder(store, "");
  if (!options.force && objects.some(({ name }) => name === MANIFEST)) {
    throw new UsageError(`${path} exists: --force replaces it`);
  }
  const raw = objects.filter(({ name }) => isRawLines(name));
  if (raw.length === 0) throw new UsageError(`${folder} holds no .jsonl or .ndjson file, gzipped or not`);

  const recording = looseRecording(store, raw, feed);
  const metrics = await FileMetrics.open(undefined);
  const report = await assess(recording, { config, workers, metrics, now: new Date() }).finally(() => workers.close());
  const named = basename(resolve(folder));
  const document = manifestFor(recording, report, {
    date: isDate(named) ? named : undefined,
    wholeDay: options.wholeDay,
  });
  await writeWhole(path, jsonBytes(document));

  const id = placed?.feed === feed ? placed.id : null;
  const { files, window, date } = document;
  const lines = files.reduce((sum, { records }) => sum + records, 0);
  print(options, { path, id, manifest: document }, () =>
    [
      `Wrote ${path}: ${counted(files.length, "file")}, ${counted(lines, "line")}.`,
      window
        ? `It will be judged from ${window.start} to ${window.end}, the span of its data. For the whole day, give --whole-day.`
        : `It will be judged against all of ${date}.`,
      id
        ? `To promote it: tickgate run ${shellWord(folder)}`
        : `A run finds it once the folder is moved to {raw root}/${feed}/{stream}/${date}.`,
    ].map(plain),
  );
  return EXIT.ok;
}
