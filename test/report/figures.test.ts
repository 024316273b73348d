import { expect, test } from "vitest";
import { toMicros } from "../../shared/base/time.js";
import { calendar } from "../../shared/report/calendar.js";
import { causeOf, excludedText, holesOf, lossText, timesText, whyNoShares } from "../../shared/report/figures.js";
import { pastDay, pastPlot, scaleOf } from "../../shared/report/past.js";
import { stateOf } from "../support/states.js";

test("every excluded message is explained", () => {
  const lines = { duplicate: 90, invalid: 35, unknown: 0 };
  expect(excludedText({ rows: { excluded: 135 }, lines })).toBe(
    "135 excluded: 90 duplicate, 35 invalid, 10 from lines of several messages",
  );
});

test("a day with no shares says why, and one with shares does not", () => {
  const checks = [{ check: "usable_share", status: "skip", detail: "not judged, because schema failed" }];
  expect(whyNoShares({ usable: {}, checks })).toBe("not judged, because schema failed");
  expect(whyNoShares({ usable: { trades: 1 }, checks: [{ ...checks[0], status: "pass" }] })).toBeUndefined();
});

test("a finding's own cause comes before its check's", () => {
  const checks = [{ name: "a", remedy: "general" }];
  expect([causeOf({ check: "a", cause: "own" }, checks), causeOf({ check: "a" }, checks)]).toEqual(["own", "general"]);
});

test("a check's past is drawn against limits of its own unit, and without skipped days", () => {
  const day = (date: string, status: string, metrics: object) =>
    pastDay({ ...stateOf(`kalshi/a/${date}`), listing: "files" }, { checks: [{ check: "c", status, metrics }] });
  const days = [
    day("2026-05-03", "pass", { minutes_missed: 6, rate: 0 }),
    day("2026-06-30", "skip", {}),
    day("2026-07-01", "warn", { minutes_missed: 54, rate: 0.04 }),
  ];
  const { source } = pastPlot("c", days, { minutes: 30, fail: 0.5 });
  expect(source).toContain("2 days: 6 min to 54 min</span><br>warn 30 min</small>");
  expect([...source.matchAll(/ d="(.*?)"/g)].map(([, path]) => path)).toEqual([
    "M0 20.0H240",
    "M2 36.0h0",
    "M238 4.0h0",
  ]);
});

test("a value never lies on a limit that it is not at", () => {
  const values = [0.2, 0.9899, 0.99, 0.9901, 0.998, 1];
  const heights = values.map(scaleOf(values, [0.99, 0.5]));
  expect(heights).toEqual(heights.toSorted());
  expect(Math.min(heights[2] - heights[1], heights[3] - heights[2])).toBeGreaterThan(0.08);
});

test("what was lost is one line, with the longest cause first", () => {
  const reconnect = { count: 14, seconds: 280, longest: 30 };
  expect(lossText({ reconnect })).toBe("14 reconnects, 4 min 40 s, longest 30 s");
  expect(lossText({ reconnect, missing_file: { count: 1, seconds: 3600, longest: 3600 } })).toBe(
    "1 missing file, 1 h; 14 reconnects, 4 min 40 s, longest 30 s",
  );
});

test("a time that runs over two dates has both", () => {
  const text = (from: string, to: string) =>
    timesText("2026-07-02", { ts_start: toMicros(from), ts_end: toMicros(to) });
  expect(text("2026-07-02T10:00:00Z", "2026-07-02T10:00:29Z")).toBe("10:00:00 to 10:00:29");
  expect(text("2026-07-01T10:00:00Z", "2026-07-02T10:00:29Z")).toBe("2026-07-01 10:00:00 to 2026-07-02 10:00:29");
});

test("a day's longest hole is the one that takes most of the day, and none lies wholly before it", () => {
  const hole = (from: string, to: string) => ({
    ...{ cause: "reconnect", instrument: null },
    ...{ ts_start: toMicros(`2026-07-${from}:00Z`), ts_end: toMicros(`2026-07-${to}:00Z`) },
  });
  const incidents = [hole("01T20:00", "01T23:59"), hole("01T22:00", "02T00:01"), hole("02T10:00", "02T10:05")];
  const report = { incidents, window: { start: "2026-07-02T00:00:00Z" } };
  expect(holesOf(report, "reconnect")).toEqual([incidents[2], incidents[1]]);
});

test("a revoked day has no usable share", () => {
  const state = { ...stateOf("kalshi/a/2026-07-01"), state: "revoked", judged: { usable: { book: 0.9999 } } };
  expect(calendar(new Map([["a", [state]]])).source).not.toMatch(/usable/i);
});

test("the calendar gives each table's usable share its own place", () => {
  const judged = { status: "warn", usable: { book: 0.5, trades: 0.99999 } };
  const { source } = calendar(new Map([["a", [{ ...stateOf("kalshi/a/2026-07-01"), state: "promoted", judged }]]]));
  expect(source).toContain("Usable: trades 99.99%, book 50%");
  expect(source).toContain('<i style="--share:1.00"></i><i></i><i style="--share:0.50"></i>');
});
