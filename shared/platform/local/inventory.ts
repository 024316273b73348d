import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../../base/errors.js";
import { parseStored, storedJson } from "../../base/stored.js";
import { inFolder, jsonBytes, sha256 } from "../../model/objects.js";
import { removeFile } from "./files.js";

/** A folder that tickgate fills and later empties has a list of what it put there. Nothing else is ever removed. */

const INVENTORY = "tickgate-files.json";

const inventory = z.object({ format: z.literal(1), files: z.record(z.string(), z.string()) });

/** Links count as files, and are not followed. */
function filesIn(folder: string, within = ""): string[] {
  if (!existsSync(join(folder, within))) return [];
  return readdirSync(join(folder, within), { withFileTypes: true }).flatMap((entry) => {
    const name = inFolder(within, entry.name);
    return entry.isDirectory() ? filesIn(folder, name) : name === INVENTORY ? [] : name;
  });
}

const checksumAt = (path: string): string => (lstatSync(path).isFile() ? sha256(readFileSync(path)) : "");

/** Lists all that the folder now holds as tickgate's own. */
export function writeInventory(folder: string): void {
  const files = filesIn(folder)
    .sort()
    .map((name) => [name, checksumAt(join(folder, name))]);
  writeFileSync(join(folder, INVENTORY), jsonBytes({ format: 1, files: Object.fromEntries(files) }));
}

/** Changes with any listed file. Undefined for a folder with no inventory. */
export const inventoryId = (folder: string): string | undefined =>
  existsSync(join(folder, INVENTORY)) ? checksumAt(join(folder, INVENTORY)) : undefined;

/**
 * Empties a folder in which each file is as its inventory lists it, or passes `isDerived`. Otherwise it refuses, and
 * removes nothing. `flag` is the one that names another folder.
 */
export function emptyOwnFolder(folder: string, flag: string, isDerived = (_name: string): boolean => false): void {
  const path = join(folder, INVENTORY);
  const listed = existsSync(path)
    ? parseStored(inventory, storedJson(readFileSync(path, "utf8"), path), path).files
    : undefined;
  const files = filesIn(folder);
  const foreign = files.find(
    (name) => !listed || (listed[name] !== checksumAt(join(folder, name)) && !isDerived(name)),
  );
  if (foreign !== undefined) {
    throw new UsageError(
      `${folder} holds other files, such as ${foreign}: remove them, or name an empty folder with ${flag}`,
    );
  }
  for (const name of files) removeFile(folder, name);
  rmSync(path, { force: true });
}
