import { expect, test } from "vitest";
import { calendar } from "../../shared/report/calendar.js";
import { causeOf, excludedText, whyNoShares } from "../../shared/report/figures.js";
import { pastDay, pastPlot } from "../../shared/report/past.js";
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
  expect(source).toContain("2 days: 6 min to 54 min<br>warn 30 min</small>");
  expect([...source.matchAll(/ d="(.*?)"/g)].map(([, path]) => path)).toEqual([
    "M0 15.0H183",
    "M3 27.0h0",
    "M180 3.0h0",
  ]);
});

test("the calendar gives each table's usable share its own place", () => {
  const judged = { status: "warn", usable: { book: 0.5, trades: 0.99999 } };
  const { source } = calendar(new Map([["a", [{ ...stateOf("kalshi/a/2026-07-01"), state: "promoted", judged }]]]));
  expect(source).toContain("Usable: trades 99.99%, book 50%");
  expect(source).toContain('<i style="--share:1.00"></i><i></i><i style="--share:0.50"></i>');
});
