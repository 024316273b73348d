import { expect, test } from "vitest";
import { refusalOf } from "../../shared/lifecycle/actions.js";
import { STATES } from "../../shared/lifecycle/state.js";
import { Change } from "../../shared/lifecycle/transitions.js";
import { identityOf } from "../../shared/model/identity.js";

const NOW = new Date("2026-07-02T06:00:00Z");
const inState = (state, fields = {}) => ({
  ...Change.register(identityOf("kalshi", "main", "2026-07-01"), "discover", NOW, "found").next,
  state,
  ...fields,
});

const LEGAL = [
  ...["discovered>in_validation", "in_validation>validated", "validated>normalized", "normalized>promotable"],
  ...[
    "promotable>promoted",
    "validated>in_validation",
    "normalized>in_validation",
    "in_validation>incomplete",
    "promoted>revoked",
  ],
  ...["in_validation", "validated", "normalized", "promotable"].flatMap((from) => [
    `${from}>quarantined`,
    `${from}>rejected`,
  ]),
  ...["incomplete", "quarantined"].flatMap((from) => [`${from}>in_validation`, `${from}>rejected`]),
  ...STATES.map((from) => `${from}>discovered`),
];
const PAIRS = STATES.flatMap((from) => STATES.map((to) => [from, to] as const));
const isLegal = ([from, to]) => LEGAL.includes(`${from}>${to}`);

test.each(PAIRS.filter(isLegal))("%s may go to %s, with an event", (from, to) => {
  const { next, events } = new Change(inState(from), "ada", NOW).to(to, "why");
  const revision = to === "discovered" ? 2 : 1;
  expect(next).toMatchObject({ state: to, reason: "why", revision, version: 2 });
  expect(events).toEqual([{ state: to, at: NOW.toISOString(), actor: "ada", reason: "why", revision }]);
});

test.each(PAIRS.filter((pair) => !isLegal(pair)))("%s may not go to %s", (from, to) => {
  const change = new Change(inState(from), "ada", NOW);
  expect(() => change.to(to, "why")).toThrow(`cannot go from ${from} to ${to}`);
  expect([change.next.state, change.events]).toEqual([from, []]);
});

test("a new revision has no waiver, report or failed attempt, and the old one stays published", () => {
  const waivers = [{ checks: ["schema"], actor: "ada", reason: "known", at: "" }];
  const old = inState("promoted", { waivers, report: "r.json", attempts: 2, published_revision: 1, has_outcome: true });
  expect(new Change(old, "discover", NOW).to("discovered", "changed").next).toMatchObject({
    ...{ waivers: [], report: null, attempts: 0, has_outcome: false },
    ...{ revision: 2, published_revision: 1 },
  });
});

test.each([
  ["release", ["quarantined"]],
  ["reject", ["incomplete", "quarantined"]],
  ["revoke", ["promoted", "incomplete", "quarantined", "rejected"]],
  ["replay", ["promoted", "incomplete", "quarantined", "rejected", "revoked"]],
] as const)("%s is allowed in %j alone", (kind, allowed) => {
  const fields = (state) => ({ held_by: ["schema"], published_revision: state === "revoked" ? null : 1 });
  expect(STATES.filter((state) => !refusalOf(inState(state, fields(state)), kind))).toEqual(allowed);
});
