import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../../base/errors.js";
import { isDate } from "../../base/time.js";
import { MANIFEST, PARQUET_MANIFEST } from "../../input/listing/files.js";
import { RECORDS } from "../../tables/layout.js";
import { realPath } from "./files.js";
import { STATE_FILE } from "./workspace.js";

/** What a folder is, going by what it holds, if a command's output must stay out of it. */
function guardedAs(folder: string): string | undefined {
  const isCanonical = basename(folder) === "canonical" && existsSync(join(dirname(folder), STATE_FILE));
  const records = join(folder, RECORDS);
  const hasRecords =
    existsSync(records) &&
    statSync(records).isDirectory() &&
    readdirSync(records).some((name) => name.startsWith("feed="));
  if (isCanonical || hasRecords) return "canonical storage, which only the gate writes";
  const isRecorded =
    isDate(basename(folder)) && [MANIFEST, PARQUET_MANIFEST].some((name) => existsSync(join(folder, name)));
  return isRecorded ? "a recorded day, where a new file would be read as data" : undefined;
}

/** Refuses an output folder that lies in any workspace's canonical storage or in any recorded day, through links too. */
export function refuseOutput(path: string, flag: string): void {
  for (let folder = realPath(resolve(path)); folder !== dirname(folder); folder = dirname(folder)) {
    const what = guardedAs(folder);
    if (what) throw new UsageError(`${flag} ${path} lies in ${what}: name another folder`);
  }
}
