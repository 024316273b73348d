import { Config } from "../../shared/judge/config/config.js";
import { sha256 } from "../../shared/model/objects.js";
import { stamped } from "../../shared/sample/archive.js";
import { recorded, sampleEvents } from "../sample/day.js";

/** Two tiny days of one stream, each in the versions that a recorder might leave, one over another. */

export const ROOT = "gs://raw";
export const DATES = ["2026-07-01", "2026-07-02"];
export const IDS = DATES.map((date) => `kalshi/crypto/${date}`);

/** The second lets a day with gaps through. */
export const CONFIGS = [{}, { limits: { nats_continuity: { fail: 0.9 } } }];

export const configOf = (index: number, policy: object, standby: string[] = []): Config =>
  new Config({ ...CONFIGS[index], policy, feeds: { kalshi: { streams: { crypto: { standby } } } } });

/** Where a day's standby is recorded. It has the same versions. */
export const spareOf = (id: string): string => id.replace("crypto", "spare");

/** So few that a table has several files, and one version has more than another. */
export const PART_ROWS = 4;

export type Files = Record<string, Buffer>;

const WINDOW_MINUTES = 15;
const WINDOW_MS = WINDOW_MINUTES * 60_000;
const MIDNIGHT = Date.parse(DATES[1]);

/** The two windows meet at midnight, and one connection runs through both. */
function linesOf(date: string, count: number, seed: number): string[] {
  const options = { feed: "kalshi", date: DATES[0], seed, instruments: 2, lines: (count * 1440) / WINDOW_MINUTES };
  const shift = MIDNIGHT - WINDOW_MS - Date.parse(DATES[0]);
  const events = sampleEvents(options)
    .slice(0, 4 * count)
    .map((event) => ({
      ...event,
      ms: event.ms + shift,
      prints: event.prints?.map((print) => ({ ...print, ms: print.ms + shift })),
    }));
  const start = MIDNIGHT + (DATES.indexOf(date) - 1) * WINDOW_MS;
  return recorded(events, options)
    .filter(({ ms }) => ms >= start && ms < start + WINDOW_MS)
    .map(stamped);
}

/** Plain files, since gunzip runs on another thread and would make the interleaving depend on timing. */
function filesOf(date: string, lines: string[]): Files {
  const halves = { "0000.jsonl": lines.slice(0, 6), "0007.jsonl": lines.slice(6) };
  const start = MIDNIGHT + (DATES.indexOf(date) - 1) * WINDOW_MS;
  const manifest = {
    feed: "kalshi",
    date,
    window: { start: new Date(start), end: new Date(start + WINDOW_MS) },
    files: Object.entries(halves).map(([name, half]) => ({ name, records: half.length })),
  };
  return Object.fromEntries([
    ...Object.entries(halves).map(([name, half]) => [name, Buffer.from(half.map((line) => `${line}\n`).join(""))]),
    ["manifest.json", Buffer.from(JSON.stringify(manifest))],
  ]);
}

const SEQ = /(?<="_nats_seq":)\d+/;

const skipped = (line: string): string => line.replace(SEQ, (seq) => String(Number(seq) + 3));

/** Fewer lines that end on the same recorder number, so that the next day still follows them. */
const renumberedTo = (fewer: string[], all: string[]): string[] =>
  fewer.map((line, at) => line.replace(SEQ, SEQ.exec(all[at + all.length - fewer.length])[0]));

function versionsOf(date: string): Record<string, Files> {
  const lines = linesOf(date, 16, 1);
  const lastQuote = lines.findLastIndex((line) => line.includes('"ticker"'));
  const healthy = filesOf(
    date,
    date === DATES[0]
      ? renumberedTo(
          lines.filter((_, at) => at !== lastQuote),
          lines,
        )
      : lines.slice(0, -2),
  );
  return {
    healthy,
    longer: filesOf(date, lines),
    other: filesOf(date, linesOf(date, 16, 2)),
    gaps: filesOf(date, [...lines.slice(0, 9), ...lines.slice(9).map(skipped)]),
    broken: filesOf(date, [...lines, lines[3].slice(0, 40)]),
    empty: filesOf(date, ['{"type":"ok","id":1}']),
    unfinished: { "0000.jsonl": healthy["0000.jsonl"], "manifest.json": healthy["manifest.json"] },
  };
}

export const VERSIONS = Object.fromEntries(IDS.map((id, index) => [id, versionsOf(DATES[index])]));

/** Every raw file that can exist, by its checksum. */
export const RAW_BYTES = new Map(
  Object.values(VERSIONS)
    .flatMap(Object.values)
    .flatMap(Object.values)
    .map((bytes: Buffer) => [sha256(bytes), bytes]),
);
