import type { Bucket, FileMetadata, GetFilesOptions } from "@google-cloud/storage";
import { mapConcurrently } from "../../base/concurrently.js";
import { PARALLEL_REQUESTS } from "../../model/objects.js";
import { retrying } from "./requests.js";

/**
 * A page holds 1,000 objects and needs the one before it. Years of recordings have over a million, which would take
 * longer than a function lives. So past this many, the rest is cut into ranges of names that are listed side by side.
 */
const LISTED_IN_ONE_RANGE = 10_000;
const RANGES = 4 * PARALLEL_REQUESTS;

export type Listed = FileMetadata & { name: string };

interface Page {
  items?: Listed[];
  prefixes?: string[];
  nextPageToken?: string;
}

/** The service's order. */
const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

async function pageOf(bucket: Bucket, query: GetFilesOptions): Promise<Page> {
  const [, , page] = await retrying(() => bucket.getFiles({ ...query, autoPaginate: false }));
  return page as Page;
}

/** A page can be empty and still have a next one. */
async function* pagesOf(bucket: Bucket, range: GetFilesOptions): AsyncGenerator<Listed[]> {
  const query = { ...range, fields: "items(name,size,generation),nextPageToken" };
  let page = await pageOf(bucket, query);
  yield page.items ?? [];
  while (page.nextPageToken) {
    page = await pageOf(bucket, { ...query, pageToken: page.nextPageToken });
    yield page.items ?? [];
  }
}

/** Folders from the first depth that has enough of them. Any names would give a whole listing, and these an even one. */
async function foldersUnder(bucket: Bucket, folders: readonly string[]): Promise<readonly string[]> {
  if (folders.length === 0 || folders.length >= RANGES) return folders;
  const inner = await mapConcurrently(folders, PARALLEL_REQUESTS, (prefix) =>
    pageOf(bucket, { prefix, delimiter: "/", fields: "prefixes" }),
  );
  const deeper = await foldersUnder(
    bucket,
    inner.flatMap(({ prefixes = [] }) => prefixes),
  );
  return [...folders, ...deeper];
}

async function listAfter(bucket: Bucket, prefix: string, last: string, take: (item: Listed) => void): Promise<void> {
  const folders = (await foldersUnder(bucket, [prefix])).filter((name) => byBytes(name, last) > 0).sort(byBytes);
  const step = Math.ceil(folders.length / RANGES);
  const starts = [last, ...folders.filter((_, index) => index % step === 0)];
  await mapConcurrently([...starts.entries()], PARALLEL_REQUESTS, async ([index, startOffset]) => {
    const end = index + 1 < starts.length && { endOffset: starts[index + 1] };
    for await (const items of pagesOf(bucket, { prefix, startOffset, ...end })) {
      for (const item of items) if (item.name !== last) take(item);
    }
  });
}

/** Hands over each object whose name starts with `prefix`, once, in any order. */
export async function listObjects(bucket: Bucket, prefix: string, take: (item: Listed) => void): Promise<void> {
  let listed = 0;
  for await (const items of pagesOf(bucket, { prefix })) {
    for (const item of items) take(item);
    listed += items.length;
    if (listed >= LISTED_IN_ONE_RANGE) return listAfter(bucket, prefix, items[items.length - 1].name, take);
  }
}
