import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tickgate } from "../support/cli.js";
import { runInProcess } from "../support/cycle.js";
import { NOW } from "../support/dataset.js";
import { dayLines, writeDay } from "../support/days.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { expectRefusal } from "./workspace.js";

describe("run", () => {
  test("exits 1 when it newly holds a day, and 0 when that is old news", () => {
    const { root, id } = writeDay({ loseEvery: 20 });
    const args = ["run", root, "--workspace", tempFolder(), "--now", NOW, "--json"];
    const [first, second] = [tickgate(args), tickgate(args)];
    expect([first.code, second.code]).toEqual([1, 0]);
    expect(second.json().datasets).toMatchObject([{ id, state: "quarantined", revision: 1 }]);
  });

  test("exits 2 when a stage errs, and does not list the day as fine", () => {
    const workspace = tempFolder();
    writeInto(workspace, "canonical/trades", "a file where a folder must go");
    const { code, stdout } = tickgate(["run", writeDay().root, "--workspace", workspace, "--now", NOW]);
    expect([code, stdout]).toEqual([2, expect.stringMatching(/promotable +1 +promote failed with/)]);
  });

  test("refuses a raw root that is absent, or that holds the workspace", () => {
    const { root } = writeDay();
    const workspace = join(root, "workspace");
    expectRefusal(tickgate(["run", join(root, "nothing"), "--workspace", workspace]), "does not exist");
    expectRefusal(tickgate(["run", root, "--workspace", workspace]), "inside the raw root");
    expect(existsSync(workspace)).toBe(false);
  });
});

test("the demo shows a held day, its cause and its release, and leaves one for the README's example", () => {
  const cwd = tempFolder();
  const { code, stdout } = tickgate(["demo"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /quarantined.*was quarantined:\n[\w ]+ nats_continuity +fail.*line \d+.*tickgate release.*promoted +1 +waived/s,
  );
  expect(stdout).toMatch(/crypto alone .* trades 87\.\d+%.*joined +0 incidents +trades 100%, quotes 100%, book 100%/s);
  const suggested = /tickgate (show .*)/.exec(stdout)[1].split(" ");
  expect(tickgate([...suggested, "--json"], { cwd }).json().state).toBe("quarantined");
  const there = ["--workspace", "tickgate-demo/workspace"];
  const [, id, check] = /tickgate release (\S+) --waive (\S+)/.exec(readFileSync("README.md", "utf8"));
  for (const action of [
    ["release", id, "--waive", check],
    ["revoke", "kraken/crypto/2026-07-01"],
    ["replay", "kraken/crypto/2026-07-01"],
  ])
    expect(tickgate([...action, "--reason", "a test", ...there], { cwd }).code).toBe(0);
  expect(tickgate(["demo"], { cwd }).code).toBe(0);
  expectRefusal(tickgate(["demo", "--dir", "."], { cwd }), "holds other files");
});

describe("manifest", () => {
  const unstamped = (spec) => dayLines(spec).map((line) => line.replace(/,"_received_at.*/, "}"));
  const foreign = (spec = {}) => writeDay({ manifest: null, files: { "a.ndjson": ["", ...unstamped(spec)] } });
  const manifest = (folder, ...args) => tickgate(["manifest", folder, "--feed", "kraken-futures", ...args]);

  test("lets a part-day recording be promoted, and is not written over unasked", async () => {
    const { root, folder, id } = foreign({ share: 0.25 });
    expect(manifest(folder, "--part-day", "--json").json()).toMatchObject({
      id,
      manifest: { files: [{ name: "a.ndjson", records: 200 }], window: { end: "2026-07-01T05:59:07.000Z" } },
    });
    expect((await runInProcess(root)).datasets).toMatchObject([{ reason: "no check warned or failed" }]);
    expectRefusal(manifest(folder), "--force");
    expect(manifest(folder, "--force", "--json").json().manifest.window).toBeUndefined();
  });

  test("refuses another day's data, another feed's folder and a cut file, and writes nothing", () => {
    const { folder } = foreign({ date: "2026-06-01" });
    expectRefusal(manifest(folder), "all of it lies outside 2026-07-01");
    expectRefusal(manifest(folder, "--feed", "kalshi"), "a folder of kraken-futures");
    writeInto(folder, "b.jsonl.gz", Buffer.from([0x1f, 0x8b, 8]));
    expectRefusal(manifest(folder), "b.jsonl.gz cannot be counted");
    expect(existsSync(join(folder, "manifest.json"))).toBe(false);
  });
});
