import { z } from "zod";
import { parseStored } from "../base/stored.js";
import { jsonBytes, readJson } from "../model/objects.js";
import { type ObjectReader, type ObjectStore, objectInfo } from "../model/store.js";
import { TABLE_NAMES } from "../model/tables.js";

const STAGED_FORMAT = 4;

/** One part of one table: columns as validate leaves them, or Parquet as normalize does. */
const stagedPart = z.object({
  table: z.enum(TABLE_NAMES),
  index: z.number(),
  rows: z.number(),
  object: objectInfo,
  /** Of the values that were judged. */
  digest: z.string(),
  /** Of the staged columns' bytes, and of the Parquet file's. */
  crc32: z.number(),
  sha256: z.string().optional(),
});
export type StagedPart = z.infer<typeof stagedPart>;

const stagedList = z.object({ format: z.literal(STAGED_FORMAT), parts: z.array(stagedPart) });
const earlierList = z.object({ format: z.number().lt(STAGED_FORMAT) });

/** Returns the name of the list. */
export async function storeStaged(work: ObjectStore, folder: string, parts: readonly StagedPart[]): Promise<string> {
  const { name } = await work.write(`${folder}/parts.json`, jsonBytes({ format: STAGED_FORMAT, parts }), null);
  return name;
}

/** Null if an earlier release staged the parts in its own format. */
export async function loadStaged(work: ObjectReader, name: string): Promise<StagedPart[] | null> {
  const list = await readJson(work, name);
  return earlierList.safeParse(list).success ? null : parseStored(stagedList, list, name).parts;
}
