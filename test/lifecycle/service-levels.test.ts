import { expect, test } from "vitest";
import { DEFAULT_POLICY } from "../../shared/judge/config/schema.js";
import { needsAttention, nextCommand } from "../../shared/lifecycle/advice.js";
import { serviceLevels } from "../../shared/lifecycle/service-levels.js";
import { Change } from "../../shared/lifecycle/transitions.js";
import { identityOf } from "../../shared/model/identity.js";

const NOW = new Date("2026-07-02T06:30:00Z");
const [EARLIER, LATER] = ["2026-07-02T06:29:00Z", "2026-07-02T06:31:00Z"];
const day = (fields, stream = "main") => ({
  ...Change.register(identityOf("kalshi", stream, "2026-07-01"), "discover", NOW, "found").next,
  listing: "some",
  ...fields,
});
const levels = (states, now = NOW) => serviceLevels(states, () => DEFAULT_POLICY, now);

test("a day is on time up to six hours after it closes, and counts as missed only after that", () => {
  const days = [day({ first_promoted_at: NOW.toISOString() }), day({ first_promoted_at: LATER }), day({})];
  expect(levels(days).days).toEqual({ due: 2, on_time: 1, late: 1, unpromoted: 0, rate: 0.5 });
  expect(levels(days, new Date(LATER)).days).toMatchObject({ due: 3, unpromoted: 1 });
  expect(levels([])).toMatchObject({ days: { rate: null }, lines: { rate: null } });
});

test("a part-day recording is timed from its own end, and unread lines are not accounted for", () => {
  const judged = { window_end: "2026-07-01T12:00:00Z", lines: { total: 1000, invalid: 7, unknown: 3 } };
  expect(levels([day({ judged, first_promoted_at: "2026-07-01T18:31:00Z" })])).toMatchObject({
    days: { late: 1 },
    lines: { total: 1000, accounted: 990, rate: 0.99 },
  });
});

test.each([
  [true, { state: "quarantined" }],
  [true, { state: "rejected" }],
  [true, { state: "incomplete", waiting_for: "files", due_at: LATER }],
  [true, { state: "incomplete", waiting_for: "window", due_at: EARLIER }],
  [true, { state: "validated", due_at: EARLIER }],
  [true, { state: "validated", due_at: LATER, error: "normalize failed" }],
  [false, { state: "validated", due_at: LATER }],
  [false, { state: "incomplete", waiting_for: "window", due_at: LATER }],
  [false, { state: "rejected", updated_at: "2026-06-25T06:00:00Z" }],
  [false, { state: "rejected", closed_by_operator: true }],
  [false, { state: "revoked", closed_by_operator: true }],
  [false, { state: "promoted" }],
])("needs attention is %s for %j", (expected, fields) => {
  expect(needsAttention(day(fields), NOW)).toBe(expected);
});

test("the next command quotes an id for the shell", () => {
  expect(nextCommand(day({ state: "quarantined", held_by: ["schema", "ordering"] }, "a b;$x"))).toBe(
    "tickgate release 'kalshi/a b;$x/2026-07-01' --waive schema,ordering --reason '...'",
  );
});
