import { statSync } from "node:fs";
import { UsageError } from "../base/errors.js";
import type { ObjectReader } from "../model/store.js";
import { FolderReader } from "./local/files.js";

export const isBucketUrl = (location: string): boolean => location.startsWith("gs://");

/** Opens a raw root for reading: a folder, or a `gs://` URL. */
export async function openRawRoot(location: string): Promise<ObjectReader> {
  if (isBucketUrl(location)) return new (await import("./gcp/storage.js")).BucketReader(location);
  const stats = statSync(location, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) throw new UsageError(`${location} ${stats ? "is not a folder" : "does not exist"}`);
  return new FolderReader(location);
}
