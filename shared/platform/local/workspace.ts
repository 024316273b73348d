import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../base/errors.js";
import type { Metrics, Platform } from "../../lifecycle/ports.js";
import { isToken, stagingOf } from "../../lifecycle/staging.js";
import { STAGING } from "../../model/objects.js";
import { RECORDS } from "../../tables/layout.js";
import { isBucketUrl, openRawRoot } from "../raw.js";
import { FolderStore, liesIn, pruneEmptyFolders } from "./files.js";
import { takeLock } from "./lock.js";
import { Queue } from "./queue.js";
import { SqliteState } from "./sqlite-state.js";

/** The embedded platform: files, SQLite and an in-process queue, all in one folder. */
export interface Workspace extends Platform {
  bus: Queue;
  close(): void;
}

export const STATE_FILE = "state.db";
const LOCK_FILE = "lock.db";
const SCRATCH = ".tickgate-scratch";

/** Every folder that a workspace writes in. */
const OWN_FOLDERS = [STAGING, "reports", "canonical", SCRATCH];

/** The raw root is never written, so it may not hold the workspace or one of its folders, nor lie in one of those. */
export function refuseOverlap(root: string, workspace: string): void {
  if (isBucketUrl(root)) return;
  const own = OWN_FOLDERS.map((name) => join(workspace, name));
  const inside = [workspace, ...own].find((folder) => liesIn(folder, root));
  const around = own.find((folder) => liesIn(root, folder));
  if (!inside && !around) return;
  const overlap = around
    ? `the raw root lies in ${around}, where tickgate writes`
    : `${inside} is inside the raw root, which is never written`;
  throw new UsageError(`${overlap}: name another workspace with --workspace`);
}

/** Removes what a kill can leave: files that were being written, under random names, and empty folders in staging. */
function sweep(folder: string, state: SqliteState): void {
  const scratch = existsSync(join(folder, SCRATCH)) ? readdirSync(join(folder, SCRATCH)) : [];
  for (const name of scratch) if (/^[0-9a-f-]{36}$/.test(name)) rmSync(join(folder, SCRATCH, name));
  pruneEmptyFolders(folder, SCRATCH, (name) => name === SCRATCH);
  const staged = existsSync(join(folder, STAGING)) ? state.ids().map((id) => `${stagingOf(id)}/`) : [];
  pruneEmptyFolders(folder, STAGING, (name) =>
    staged.some((own) => own.startsWith(`${name}/`) || (name.startsWith(own) && isToken(name.slice(own.length)))),
  );
}

/** SQLite needs this much for an index beside the database, and calls the lack of it only a "disk I/O error". */
const ROOM_TO_OPEN = 32 * 1024;

function openState(folder: string): SqliteState {
  try {
    return new SqliteState(join(folder, STATE_FILE));
  } catch (error) {
    const { bavail, bsize } = statfsSync(folder);
    throw !(error instanceof UsageError) && bavail * bsize < ROOM_TO_OPEN
      ? new Error(`no space left on the disk that holds ${folder}`)
      : error;
  }
}

function assemble(folder: string, metrics: Metrics, exclusive: boolean, release: () => void): Workspace {
  const scratch = join(folder, SCRATCH);
  const state = openState(folder);
  if (exclusive) sweep(folder, state);
  return {
    raw: openRawRoot,
    // A staged file that a power cut spoils fails the gate's read-back, so it need not be flushed.
    work: new FolderStore(folder, scratch, (name) => !name.startsWith(`${STAGING}/`)),
    canonical: new FolderStore(join(folder, "canonical"), scratch),
    state,
    bus: new Queue(),
    metrics,
    exclusive,
    close() {
      if (exclusive) sweep(folder, state);
      state.close();
      release();
    },
  };
}

/** Opens a workspace to look at it, also while a run is under way. */
export function viewWorkspace(folder: string, metrics: Metrics): Workspace {
  const isThere = existsSync(join(folder, STATE_FILE));
  // An empty file is a sound database to SQLite.
  if (!(isThere && statSync(join(folder, STATE_FILE)).size > 0) && existsSync(join(folder, "canonical", RECORDS))) {
    throw new UsageError(`${folder} has lost its ${STATE_FILE}: "tickgate run" rebuilds it from the promotion records`);
  }
  if (!isThere) {
    throw new UsageError(`there is no workspace at ${folder}: "tickgate run" makes one, and --workspace names another`);
  }
  return assemble(folder, metrics, false, () => {});
}

/** Opens a workspace to work in it, making it if need be. It waits its turn if another process is at work there. */
export async function lockWorkspace(
  folder: string,
  metrics: Metrics,
  onWait: () => void = () => {},
): Promise<Workspace> {
  mkdirSync(folder, { recursive: true });
  // SQLite would name neither the file nor the cause.
  for (const path of [folder, join(folder, LOCK_FILE), join(folder, STATE_FILE)]) {
    if (existsSync(path)) accessSync(path, constants.W_OK);
  }
  const unlock = await takeLock(join(folder, LOCK_FILE), onWait);
  return assemble(folder, metrics, true, unlock);
}
