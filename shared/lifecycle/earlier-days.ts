import { DAY, toDate, toMicros } from "../base/time.js";
import type { EarlierDay } from "../judge/checks/check.js";
import type { ClosingState } from "../judge/state/closing-state.js";
import type { Identity } from "../model/identity.js";
import { findClosing } from "./closings.js";
import type { Platform } from "./ports.js";
import { findReport } from "./reports.js";
import type { State } from "./state.js";

/** An older revision of a held day may still be published, but the day is in doubt. */
const HELD: readonly State[] = ["incomplete", "quarantined", "rejected", "revoked"];
/** The next day starts as soon as one has passed validation, and counts it as promoted. */
const PASSED: readonly State[] = ["validated", "normalized", "promotable"];
/** How many registered days are looked at, so that a stream that is never promoted costs no more each day. */
const FURTHEST = 100;

/** Recorder Parquet lacks the types that the recorder never converts, so its counts are not those of raw lines. */
const sameKind = (a: string, b: string): boolean => (a === "parquet") === (b === "parquet");

/** The last `wanted` promoted days of a stream before this one, newest first, from those of their reports that can be read. */
export async function loadEarlierDays(
  platform: Platform,
  { feed, stream, date }: Identity,
  source: string | undefined,
  wanted: number,
): Promise<EarlierDay[]> {
  const store = platform.state;
  const prefix = `${feed}/${stream}/`;
  const found: EarlierDay[] = [];

  async function published(id: string): Promise<EarlierDay[]> {
    const state = await store.get(id);
    if (!state || HELD.includes(state.state)) return [];
    const name = PASSED.includes(state.state) ? state.report : state.published?.report;
    const report = name ? await findReport(platform, name) : undefined;
    if (!report?.window || !sameKind(report.source, source ?? report.source)) return [];
    const { window, rows_by_type: rows, checks } = report;
    const metrics = Object.fromEntries(checks.map((result) => [result.check, result.metrics]));
    return [{ date: state.date, rows, metrics, window: { start: toMicros(window.start), end: toMicros(window.end) } }];
  }

  async function take(ids: string[]): Promise<void> {
    while (ids.length > 0 && found.length < wanted) {
      found.push(...(await Promise.all(ids.splice(0, Math.ceil(wanted - found.length)).map(published))).flat());
    }
  }

  // The days just before are nearly always enough, and need no listing.
  const idBefore = (days: number): string => prefix + toDate(toMicros(date) - days * DAY);
  const near = Math.min(FURTHEST, Math.ceil(wanted));
  await take(Array.from({ length: near }, (_, day) => idBefore(day + 1)));
  if (found.length < wanted) {
    const edge = idBefore(near);
    const older = [...(await store.summaries()).keys()].filter((id) => id.startsWith(prefix) && id < edge);
    await take(
      older
        .sort()
        .reverse()
        .slice(0, FURTHEST - near),
    );
  }
  return found;
}

export async function lastPromotedClosing(platform: Platform, day: Identity): Promise<ClosingState | undefined> {
  const [last] = await loadEarlierDays(platform, day, undefined, 1);
  const name = last && (await platform.state.get(`${day.feed}/${day.stream}/${last.date}`))?.closing;
  return name ? findClosing(platform, name) : undefined;
}
