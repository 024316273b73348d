import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { archive, stamped } from "../../shared/sample/archive.js";
import { tempFolder } from "../support/folder.js";
import { findings, judgePaths, resultOf } from "../support/judge.js";
import { recorded, sampleDay, sampleEvents } from "./day.js";
import { SAMPLE_FEEDS } from "./dialects.js";

const date = "2026-07-01";
const judged = (options) => judgePaths(archive(sampleDay(options), { ...options, root: tempFolder(), gzipLevel: 0 }));

describe.each(SAMPLE_FEEDS)("%s", (feed) => {
  test("a plain day is healthy, and all data", async () => {
    const report = await judged({ feed, date });
    expect(findings(report)).toEqual({});
    expect(report.lines).toMatchObject({ total: 6000, data: 6000 });
    expect(resultOf(report, "trades_vs_quotes").metrics.judged).toBeGreaterThan(1000);
  });

  test("the seed alone decides a day, and its events give the same lines", () => {
    const options = { feed, date, lines: 1500, realistic: true };
    const lines = [...sampleDay(options)];
    expect(lines).toHaveLength(1500);
    expect(recorded(sampleEvents(options), options).slice(0, 1500)).toEqual(lines);
    expect([...sampleDay({ ...options, seed: 2 })]).not.toEqual(lines);
  });
});

test("a realistic day has bursts, quiet hours and reconnects, and every checksum holds", async () => {
  const report = await judged({ feed: "kraken", date, lines: 15_000, realistic: true });
  const slots = report.activity.toSorted((a, b) => a - b);
  expect(slots[95]).toBeGreaterThan(3 * slots[48]);
  expect(slots[10]).toBeLessThan(slots[48] / 2);
  expect(resultOf(report, "duplicates").metrics.snapshot_replays).toBeGreaterThan(300);
  const { metrics } = resultOf(report, "book_integrity");
  expect(metrics).toMatchObject({ bad: 0, unjudged: 0, checksums_compared: metrics.judged });
});

test("a file too large to hold in one piece is one sound gzip stream", () => {
  const lines = [...sampleDay({ feed: "polymarket", date, lines: 16_000 })];
  const folder = archive(lines, { root: tempFolder(), feed: "polymarket", date, rotationMinutes: 1440, gzipLevel: 1 });
  expect(readdirSync(folder)).toEqual(["0000.jsonl.gz", "manifest.json"]);
  const text = gunzipSync(readFileSync(join(folder, "0000.jsonl.gz")));
  expect(text.length).toBeGreaterThan(4 * 2 ** 20);
  expect(text.equals(Buffer.from(`${lines.map(stamped).join("\n")}\n`))).toBe(true);
});
