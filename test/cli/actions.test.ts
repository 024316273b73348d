import { appendFileSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tickgate } from "../support/cli.js";
import { negativePrices } from "../support/days.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { expectRefusal, idOf, workspaceOf } from "./workspace.js";

const [GOOD, GAPPY] = [idOf("good"), idOf("gappy")];
const STREAMS = { good: {}, gappy: { loseEvery: 20 } };
const WHY = ["--reason", "why"];

test("release exits 1 while the day is still held and says what is next, then 0", async () => {
  const { cli } = await workspaceOf({ gappy: { loseEvery: 20, edit: negativePrices } });
  const first = cli("release", GAPPY, "--waive", "nats_continuity", ...WHY, "--actor", "ada");
  expect(first.code).toBe(1);
  expect(first.stdout).toContain(`tickgate release ${GAPPY} --waive field_sanity --reason '...' --workspace`);
  const second = cli("release", GAPPY, "--waive", "field_sanity", ...WHY, "--json");
  expect([second.code, second.json()]).toMatchObject([0, { state: "promoted", waivers: [{ actor: "ada" }, {}] }]);
});

test("a bulk replay passes over a reject and a revoke, and one by id reopens", async () => {
  const { cli } = await workspaceOf(STREAMS);
  const rejected = cli("reject", GAPPY, ...WHY, "--json");
  expect([rejected.code, rejected.json()]).toMatchObject([0, { id: GAPPY, state: "rejected", reason: "why" }]);
  const revoked = cli("revoke", GOOD, ...WHY, "--json");
  expect([revoked.code, revoked.json()]).toMatchObject([0, { state: "revoked", published_revision: null }]);
  const bulk = cli("replay", "--json");
  expect([bulk.code, bulk.json().datasets, bulk.stderr]).toEqual([0, [], expect.stringContaining("left out 2")]);
  const named = cli("replay", GOOD, GAPPY, "--json");
  expect([named.code, named.json().datasets]).toMatchObject([1, [{ state: "promoted" }, { state: "quarantined" }]]);
});

test("replay --dry-run lists what would change under a config, and replay does it", async () => {
  const { cli } = await workspaceOf(STREAMS);
  const config = ["--config", writeInto(tempFolder(), "c.yaml", "limits: {nats_continuity: {fail: 0.5}}")];
  const dry = cli("replay", "--dry-run", ...config);
  expect([dry.code, dry.stdout]).toEqual([0, expect.stringMatching(/gappy\S+ +quarantined +promoted +1 /)]);
  expect(dry.stdout).not.toContain(GOOD);
  const real = cli("replay", "--state", "quarantined", ...config, "--json");
  expect([real.code, real.json()]).toMatchObject([
    0,
    { dry_run: false, changed: [GAPPY], datasets: [{ state: "promoted", was: { state: "quarantined" } }] },
  ]);
});

test("verify exits 1 on a difference, in the datasets that it is asked about", async () => {
  const { cli, canonical } = await workspaceOf(STREAMS);
  const path = "trades/feed=kraken-futures/stream=good/date=2026-07-01/part-00000.parquet";
  appendFileSync(join(canonical, path), "x");
  const all = cli("verify", "--json");
  expect([all.code, all.json()]).toMatchObject([
    1,
    { ok: false, differences: [{ id: GOOD, path, problem: "changed" }] },
  ]);
  expect(cli("verify", GAPPY).code).toBe(0);
});

test("bad input is one line and exit 2, and changes nothing", async () => {
  const { cli } = await workspaceOf(STREAMS);
  const before = cli("status", "--json").json().datasets;
  for (const [args, text] of [
    [["release", GAPPY, "--waive", "nats_continuity"], "--reason"],
    [["release", GAPPY, ...WHY], "--waive"],
    [["reject", GAPPY, "--reason", " "], "--reason"],
    [["release", GAPPY, "--waive", "nats_continuity,nats", ...WHY], 'unknown check "nats"'],
    [["release", GAPPY, "--waive", "schema", ...WHY], "held by nats_continuity"],
    [["release", GOOD, "--waive", "schema", ...WHY], "only a quarantined dataset"],
    [["reject", GOOD, ...WHY], "only a quarantined or incomplete"],
    [["revoke", GAPPY, ...WHY], "no published revision"],
    [["replay", GAPPY, "no/such\n/day"], "there is no dataset no/such\\u000a/day"],
    [["replay", GAPPY, "--feed", "kraken"], "either ids"],
    [["verify", "nothing"], "there is no dataset"],
  ] as const) {
    expectRefusal(cli(...args), text);
  }
  expect(cli("status", "--json").json().datasets).toEqual(before);
});

test("an action makes no workspace", () => {
  const cwd = tempFolder();
  expectRefusal(tickgate(["revoke", GOOD, ...WHY], { cwd }), "there is no workspace");
  expect(existsSync(join(cwd, "tickgate-workspace"))).toBe(false);
});

test("a replay names a raw root that has moved, changes nothing, and works after a run on its new place", async () => {
  const { root, cli } = await workspaceOf({ good: {} });
  const moved = join(tempFolder(), "raw");
  renameSync(root, moved);
  for (const flags of [[], ["--dry-run"]])
    expectRefusal(cli("replay", ...flags), `the raw root ${root} does not exist. If it has moved`);
  expect(cli("run", moved).code).toBe(0);
  expect(cli("replay", "--dry-run").stdout).toContain("0 outcomes of 1 would change");
});

test("a replay by id of a day whose raw files are gone is refused, and a bulk one passes over it", async () => {
  const { root, cli } = await workspaceOf({ good: {} });
  rmSync(join(root, GOOD), { recursive: true });
  expectRefusal(cli("replay", GOOD), "are gone");
  expectRefusal(cli("replay", GOOD, "--dry-run"), "are gone");
  for (const flags of [[], ["--dry-run"]]) {
    const { code, stdout } = cli("replay", ...flags);
    expect([code, stdout.includes("outcome")]).toEqual([0, false]);
    expect(stdout).toMatch(/^1 dataset could not be replayed.* are gone from .*: if they have moved/);
  }
});
