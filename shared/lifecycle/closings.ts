import { gunzipSync, gzipSync } from "node:zlib";
import { type ClosingState, closingText, parseClosing } from "../judge/state/closing-state.js";
import { dayAfter } from "../model/identity.js";
import { readBytes, sha256, writeNamedByContent } from "../model/objects.js";
import type { ObjectReader, ObjectStore } from "../model/store.js";
import type { Platform } from "./ports.js";
import { keptReportName } from "./reports.js";
import type { DatasetState } from "./state.js";
import { closingOf } from "./transitions.js";

/** Closing states are kept beside the reports. Each is named by its content, so a name shows whether one has changed. */

const DIGITS = 16;

export const digestOfClosing = (name: string | null): string => name?.match(/closing-(\w+)\.json\.gz$/)?.[1] ?? "";

const digestOf = (text: string | Buffer): string => sha256(text).slice(0, DIGITS);

/** Returns the name. */
export async function storeClosing(work: ObjectStore, closing: ClosingState): Promise<string> {
  const text = closingText(closing);
  const name = `reports/${closing.id}/closing-${digestOf(text)}.json.gz`;
  await writeNamedByContent(work, name, gzipSync(text, { level: 1 }));
  return name;
}

/** The stored bytes and their text. Undefined if it is missing or damaged. */
async function readClosing(store: ObjectReader, name: string): Promise<{ bytes: Buffer; text: string } | undefined> {
  const object = await store.stat(name);
  if (!object) return undefined;
  const bytes = await readBytes(store, object);
  try {
    const text = gunzipSync(bytes, { chunkSize: 2 ** 18 });
    // Another day's state under this name would read well, and open every book wrong.
    return digestOf(text) === digestOfClosing(name) ? { bytes, text: text.toString() } : undefined;
  } catch {
    return undefined;
  }
}

export type Stores = Pick<Platform, "work" | "canonical">;

/** Promote keeps each closing state that it names in canonical storage too, where it is as safe as the record. */
export async function keepClosing({ work, canonical }: Stores, name: string | null): Promise<void> {
  const found = name && (await readClosing(work, name));
  if (found) await writeNamedByContent(canonical, keptReportName(name), found.bytes);
}

/** Undefined if no copy of it is left that can be read. */
export async function findClosing({ work, canonical }: Stores, name: string): Promise<ClosingState | undefined> {
  const found = (await readClosing(work, name)) ?? (await readClosing(canonical, keptReportName(name)));
  return found && parseClosing(found.text);
}

export interface Opening {
  /** The name of the closing state of the day before, whether or not it could be read. */
  link: string | null;
  /** That state, or why the day opens without one. */
  opening: ClosingState | string;
}

export async function openingOf(platform: Platform, { id, linked_to }: DatasetState): Promise<Opening> {
  const before = await platform.state.get(dayAfter(id, -1));
  // A rebuilt state knows nothing of a held day whose raw files have expired, but what this one opened from.
  const link = (before && closingOf(before)) ?? linked_to;
  if (!link) {
    if (!before) return { link, opening: "the day before is not recorded" };
    if (before.published && before.state !== "promoted") {
      return { link, opening: "the day before has no closing state until its newer revision is published" };
    }
    const isWhole = before.judged !== null && before.state !== "incomplete" && before.judged.lines.total > 0;
    const why = isWhole ? "has no closing state: a replay of it makes one" : "has not been judged whole";
    return { link, opening: `the day before ${why}` };
  }

  const lost = "the closing state of the day before is missing, damaged or of a later release: replay both days";
  return { link, opening: (await findClosing(platform, link)) ?? lost };
}
