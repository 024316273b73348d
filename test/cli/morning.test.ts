import { spawn } from "node:child_process";
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { SECRET, useHook } from "../report/hook.js";
import { CLI, tickgate } from "../support/cli.js";
import { writeDay } from "../support/days.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { expectRefusal, idOf, workspaceOf } from "./workspace.js";

test("run --every takes up new days, outlives a raw root that goes away, and keeps its webhook secret", async () => {
  const [hook, workspace, { root }] = [await useHook(), tempFolder(), writeDay()];
  writeInto(workspace, "tickgate.yaml", `notify: {webhook: "${hook.url}"}`);
  const child = spawn(process.execPath, [
    CLI,
    "run",
    root,
    "--every",
    "1s",
    "--workspace",
    workspace,
    "--now",
    "2026-07-02T01:00:00Z",
  ]);
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const hears = (fields) =>
    vi.waitFor(() => expect(hook.posts).toContainEqual(expect.objectContaining(fields)), { timeout: 60_000 });

  await hears({ event: "summary", promoted: 1 });
  renameSync(root, `${root}-away`);
  await hears({ event: "failure" });
  const { id } = writeDay({ root: `${root}-away`, stream: "lossy", loseEvery: 20 });
  renameSync(`${root}-away`, root);
  await hears({ dataset: id });
  tickgate(["report", "--workspace", workspace]);
  const written = readdirSync(workspace, { recursive: true }).filter((name) => /\.(json|html|db|db-wal)$/.test(name));
  const texts = written.map((name) => readFileSync(join(workspace, name), "latin1"));
  expect([output, JSON.stringify(hook.posts), ...texts].filter((text) => text.includes(SECRET))).toEqual([]);
});

test("status gives no all-clear for a gate that has stopped, and names its filter", async () => {
  const { cli } = await workspaceOf({ good: {} }, "2026-07-02T01:00:00Z");
  expect(cli("status", "--strict", "--now", "2026-07-03T02:00:00Z", "--to", "2026-07-01")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Nothing needs attention within --to 2026-07-01/),
  });
  const { code, stdout } = cli("status", "--strict", "--now", "2026-07-09T08:00:00Z");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^The gate has not run for 7 days(?!.*Nothing needs)/s)]);
});

test("an offered command says what it does, needs a real reason, and never undoes a decision", async () => {
  const { cli } = await workspaceOf({ held: { loseEvery: 20 }, good: {} });
  const offered = /To promote it in spite of.*\n +tickgate (release .*) --reason '(.*)'/.exec(
    cli("show", idOf("held")).stdout,
  );
  for (const reason of [offered[2], "<why>", "TODO"]) {
    expectRefusal(cli(...offered[1].split(" "), "--reason", reason), "placeholder");
  }
  cli("revoke", idOf("good"), "--reason", "坏数据", "--actor", "ops");
  const { stdout } = cli("show", idOf("good"));
  expect(stdout).toMatch(/Revoked by ops at .+ UTC: 坏数据/);
  expect(stdout).not.toContain("tickgate replay");
});

test("check leads with what is wrong, and says when a loosened check's twin still fails", () => {
  const { folder } = writeDay({ share: 0.6 });
  const config = writeInto(tempFolder(), "c.yaml", "limits: {ts_continuity: {fail: 50%}}");
  const { stdout } = tickgate(["check", folder, "--config", config]);
  expect(stdout).toMatch(
    /^[\w ]+ data_coverage +fail.*ts_continuity +warn.*loosen limits.data_coverage.fail.*checks passed/s,
  );
  expect(stdout).not.toContain("record_counts");
  const all = tickgate(["check", folder, "--all"]).stdout;
  expect([all.includes("record_counts"), all.includes("loosen")]).toEqual([true, false]);
});

test("check gives each of several days its verdict, and fails if any does", () => {
  const { root, folder } = writeDay({ loseEvery: 20 });
  const args = ["check", folder, writeDay({ root, stream: "other" }).folder];
  const { code, json } = tickgate([...args, "--json"]);
  expect([
    code,
    json()
      .reports.map(({ status }) => status)
      .sort(),
  ]).toEqual([1, ["fail", "pass"]]);
  expect(tickgate(args).stdout).toMatch(/^== .*Usable: trades 100%.*2 days, 1 failed\n$/s);
});
