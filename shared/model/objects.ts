import { createHash } from "node:crypto";
import type { z } from "zod";
import { copyInto } from "../base/bytes.js";
import { ignoreConflict } from "../base/errors.js";
import { storedJson } from "../base/stored.js";
import type { ByteRange, ObjectInfo, ObjectReader, ObjectStore } from "./store.js";

/** What is done with objects in any store. */

export const PARALLEL_REQUESTS = 8;

/** The folder of the work store whose objects may expire. */
export const STAGING = "staging";

export const inFolder = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The whole object or a range of it. */
export const readBytes = (store: ObjectReader, object: ObjectInfo, range?: ByteRange): Promise<Buffer<ArrayBuffer>> =>
  joined(store.read(object, range), range ? range.end - range.start : object.size);

/** Chunks of at most `size` bytes in all, in a buffer of their own that can move to another thread. */
export async function joined(chunks: AsyncIterable<Uint8Array>, size: number): Promise<Buffer<ArrayBuffer>> {
  const bytes = Buffer.allocUnsafeSlow(size);
  let length = 0;
  for await (const chunk of chunks) {
    copyInto(bytes, length, chunk);
    length += chunk.length;
  }
  return bytes.subarray(0, length);
}

export async function readJson(store: ObjectReader, name: string): Promise<unknown> {
  const object = await store.stat(name);
  if (!object) throw new Error(`${store.location}/${name} is missing`);
  return storedJson((await readBytes(store, object)).toString(), `${store.location}/${name}`);
}

export const jsonBytes = (document: unknown): Buffer => Buffer.from(`${JSON.stringify(document, null, 2)}\n`);

export const sha256 = (content: Uint8Array | string): string => createHash("sha256").update(content).digest("hex");

export async function checksumOf(store: ObjectReader, object: ObjectInfo): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of store.read(object)) hash.update(chunk);
  return hash.digest("hex");
}

/** A stored document, or undefined if it is missing or damaged. A store that fails still throws. */
export async function findStored<T>(store: ObjectReader, name: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const object = await store.stat(name);
  if (!object) return undefined;
  const text = (await readBytes(store, object)).toString();
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** For a name that holds a checksum of the bytes. One that is there already is left, unless it has been damaged. */
export async function writeNamedByContent(store: ObjectStore, name: string, bytes: Uint8Array): Promise<void> {
  const standing = await store.stat(name);
  if (standing && (await checksumOf(store, standing)) === sha256(bytes)) return;
  await store.write(name, bytes, standing?.generation ?? null).catch(ignoreConflict);
}
