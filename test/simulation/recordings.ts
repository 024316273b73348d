import { Config } from "../../shared/judge/config/config.js";
import { sha256 } from "../../shared/model/objects.js";
import { stamped } from "../../shared/sample/archive.js";
import { sampleDay } from "../../shared/sample/day.js";

/** Two tiny days of one stream, each in the versions that a recorder might leave, one over another. */

export const ROOT = "gs://raw";
export const DATES = ["2026-07-01", "2026-07-02"];
export const IDS = DATES.map((date) => `kalshi/crypto/${date}`);

/** The second lets a day with gaps through. */
export const CONFIGS = [{}, { limits: { nats_continuity: { fail: 0.9 } } }];

export const configOf = (index: number, policy: object): Config => new Config({ ...CONFIGS[index], policy });

/** So few that a table has several files, and one version has more than another. */
export const PART_ROWS = 4;

export type Files = Record<string, Buffer>;

const WINDOW_MINUTES = 15;

function linesOf(date: string, count: number, seed: number): string[] {
  const lines = [];
  for (const line of sampleDay({
    feed: "kalshi",
    date,
    seed,
    instruments: 2,
    lines: (count * 1440) / WINDOW_MINUTES,
  })) {
    if (lines.push(stamped(line)) === count) break;
  }
  return lines;
}

/** Plain files, since gunzip runs on another thread and would make the interleaving depend on timing. */
function filesOf(date: string, lines: string[]): Files {
  const halves = { "0000.jsonl": lines.slice(0, 6), "0007.jsonl": lines.slice(6) };
  const manifest = {
    feed: "kalshi",
    date,
    window: { start: `${date}T00:00:00Z`, end: `${date}T00:${WINDOW_MINUTES}:00Z` },
    files: Object.entries(halves).map(([name, half]) => ({ name, records: half.length })),
  };
  return Object.fromEntries([
    ...Object.entries(halves).map(([name, half]) => [name, Buffer.from(half.map((line) => `${line}\n`).join(""))]),
    ["manifest.json", Buffer.from(JSON.stringify(manifest))],
  ]);
}

const skipped = (line: string): string => line.replace(/(?<="_nats_seq":)\d+/, (seq) => String(Number(seq) + 3));

function versionsOf(date: string): Record<string, Files> {
  const lines = linesOf(date, 16, 1);
  const healthy = filesOf(date, lines.slice(0, 14));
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
