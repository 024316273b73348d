import { openRecording } from "../../shared/input/listing/recording.js";
import { assessJoined } from "../../shared/join/day.js";
import type { Config } from "../../shared/judge/config/config.js";
import { parseClosing } from "../../shared/judge/state/closing-state.js";
import type { RawFile } from "../../shared/model/report.js";
import { writeParquetTask } from "../../shared/parquet/tasks.js";
import { PartWriter } from "../../shared/tables/part-writer.js";
import { SimulatedWorkers, storeOf } from "./ports.js";
import { PART_ROWS, RAW_BYTES, ROOT } from "./recordings.js";
import { Bucket } from "./services.js";

export interface Reference {
  failed: string[];
  /** Of the canonical files. */
  checksums: string[];
  /** Of each recording. Counted here, not by the ledger. */
  lines: number[];
}

/** Each recording's files, by its folder. The stream's own comes first. */
export type Folders = [folder: string, files: readonly RawFile[]][];

const known = new Map<string, Promise<Reference>>();

/** What these raw files give when nothing goes wrong. None of the lifecycle's code has a part in it. */
export function reference(folders: Folders, config: Config, waived: string[], opening?: string): Promise<Reference> {
  const key = JSON.stringify([
    folders.map(([id, files]) => [id, files.map(({ name, sha256 }) => [name, sha256])]),
    config.file.limits,
    waived,
    opening,
  ]);
  if (!known.has(key)) known.set(key, compute(folders, config, waived, opening));
  return known.get(key) as Promise<Reference>;
}

/** `opening` is a closing state's text, or the words for why there is none. */
async function compute(folders: Folders, config: Config, waived: string[], opening?: string): Promise<Reference> {
  const [raw, work] = [new Bucket(ROOT), new Bucket("work")];
  const lines = folders.map(([id, files]) =>
    files.reduce((sum, { name, sha256 }) => {
      const bytes = RAW_BYTES.get(sha256 as string);
      if (!bytes) throw new Error(`${id}: no ${name} with the checksum ${sha256} was ever recorded`);
      raw.write(`${id}/${name}`, bytes);
      return sum + bytes.toString().split("\n").length - 1;
    }, 0),
  );
  const direct = { call: async <T>(_: string, effect: () => T) => effect() };
  const store = storeOf(direct, "raw", raw);
  const { venues } = config.catalog;
  // Discovery would pass over a day whose manifest has expired, but an operator can still release one.
  const recordings = folders.map(([id]) => {
    const [feed, stream, date] = id.split("/");
    return openRecording(store, { identity: { id, feed, stream, date }, folders: [id], objects: raw.list(id) }, venues);
  });
  const workers = new SimulatedWorkers({ computing: 0 });
  const parts = new PartWriter(storeOf(direct, "work", work), "parts", workers, PART_ROWS);
  const { report, instruments } = await assessJoined(await Promise.all(recordings), {
    config,
    workers,
    waived,
    metrics: { uptime: async () => undefined },
    now: new Date("2026-08-01"),
    opening: parseClosing(opening) ?? opening,
    parts,
  });
  const written = (await parts.finish(report.incidents, instruments())).map(({ object }) =>
    workers.run(writeParquetTask, Uint8Array.from(work.read(object))),
  );
  return {
    failed: report.checks.filter(({ status }) => status === "fail").map(({ check }) => check),
    checksums: (await Promise.all(written)).map(({ sha256 }) => sha256),
    lines,
  };
}
