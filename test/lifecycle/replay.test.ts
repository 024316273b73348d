import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { forecast } from "../../functions/validate/replay.js";
import { ConflictError } from "../../shared/base/errors.js";
import { loadReport } from "../../shared/lifecycle/reports.js";
import { dayLines } from "../support/days.js";
import { openDesk } from "../support/desk.js";
import { resultOf } from "../support/judge.js";

const GAPPY = { loseEvery: 20 };
const LENIENT = { limits: { nats_continuity: { fail: 0.5 } } };
const ONE_TWICE = { edit: (lines) => [lines[0], ...lines] };
const nothing = () => {};

/** A day, what happens after its first run, and the state and revision that a replay must come to. */
const CASES = {
  "a promoted day, unchanged": [{}, nothing, "promoted", 1],
  "a promoted day, under another policy that it passes": [{}, (desk) => desk.configure(LENIENT), "promoted", 1],
  "a released day, unchanged": [GAPPY, (desk) => desk.act("release", ["nats_continuity"]), "promoted", 1],
  "a promoted day that now fails": [
    ONE_TWICE,
    (desk) => desk.configure({ policy: { block_on_warn: ["duplicates"] } }),
    "quarantined",
    2,
  ],
  "a released day whose incidents change": [
    GAPPY,
    (desk) => desk.act("release", ["nats_continuity"]).then(() => desk.configure(LENIENT)),
    "promoted",
    2,
  ],
  "a promoted day whose raw data changed": [{}, (desk) => desk.record({ trades: 300 }), "promoted", 2],
  "a held day, unchanged": [GAPPY, nothing, "quarantined", 1],
  "a held day, under a wider limit": [GAPPY, (desk) => desk.configure(LENIENT), "promoted", 1],
  "a day that the gate rejected": [{ lines: dayLines({ date: "2026-06-01" }) }, nothing, "rejected", 1],
  "a day that an operator rejected": [GAPPY, (desk) => desk.act("reject"), "quarantined", 2],
  "a revoked day": [{}, (desk) => desk.act("revoke"), "promoted", 2],
  "a revoked day whose raw files are gone": [
    {},
    (desk) => desk.act("revoke").then(() => rmSync(join(desk.root, "kraken-futures"), { recursive: true })),
    "incomplete",
    2,
  ],
};

test.each(Object.keys(CASES))("a dry run writes nothing, and foretells the replay of %s", async (name) => {
  const [spec, meanwhile, state, revision] = CASES[name];
  const desk = await openDesk();
  desk.record(spec);
  await desk.run();
  await meanwhile(desk);
  const before = await desk.snapshot();
  expect(await forecast(desk.context, await desk.state())).toMatchObject({ state, revision });
  expect(await desk.snapshot()).toEqual(before);
  expect(await desk.act("replay")).toMatchObject({ state, revision, request: null });
});

test("a replay with the same output touches no canonical file, and renews the report", async () => {
  const desk = await openDesk();
  desk.record(ONE_TWICE);
  await desk.run();
  const before = [await desk.platform.canonical.list(""), await desk.history()];
  await desk.configure({ limits: { duplicates: { warn: 0.009 } } });
  const { report, judged } = await desk.act("replay");
  expect([await desk.platform.canonical.list(""), await desk.history()]).toEqual(before);
  const renewed = await loadReport(desk.platform, report);
  expect([resultOf(renewed, "duplicates").status, resultOf(renewed, "schema_version").status]).toEqual([
    "pass",
    "pass",
  ]);
  expect(judged.policy_hash).toBe(desk.context.config.settings("kraken-futures", "main").hash);
});

test("a published file that goes away while a replay compares it is a conflict, and no new revision", async () => {
  const desk = await openDesk();
  desk.record();
  await desk.run();
  const { canonical } = desk.platform;
  const stat = canonical.stat.bind(canonical);
  vi.spyOn(canonical, "stat").mockImplementation(async (name) => (name.endsWith(".parquet") ? undefined : stat(name)));
  await expect(forecast(desk.context, await desk.state())).rejects.toThrow(ConflictError);
});

test("a promoted day that retention has thinned is left as it is", async () => {
  const desk = await openDesk();
  const lines = dayLines();
  const { folder } = desk.record({ files: { "0000.jsonl": lines.slice(0, 5), "0030.jsonl": lines.slice(5) } });
  await desk.run();
  rmSync(join(folder, "0000.jsonl"));
  const state = await desk.act("replay");
  expect(state).toMatchObject({
    state: "promoted",
    revision: 1,
    last_action: { note: expect.stringContaining("gone") },
  });
  expect(await desk.trades()).toBe(200);
});
