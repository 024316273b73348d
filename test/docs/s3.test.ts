import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { sampleDay } from "../sample/day.js";
import { tickgate } from "../support/cli.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { blocksOf, shellEnvironment } from "./pages.js";

/** Runs the script of docs/s3.md, and holds the bucket to the page's promises after each file that rclone moves. */

const [script, command] = blocksOf("docs/s3.md", "sh");
const [home, store] = [tempFolder(), tempFolder()];
const [here, there] = [join(home, "tickgate-workspace/canonical"), join(store, "my-bucket/canonical")];
const log = join(home, "rclone.log");
const NOW = "2026-07-04T01:00:00Z";
const env = {
  ...shellEnvironment(NOW),
  RCLONE_CONFIG: writeInto(home, "rclone.conf", `[store]\ntype = alias\nremote = ${store}\n`),
  RCLONE_LOG_FILE: log,
  RCLONE_LOG_LEVEL: "INFO",
  RCLONE_USE_JSON_LOG: "true",
};

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();

function record(date: string, name: string, keep = (_: number) => true): void {
  const lines = [...sampleDay({ feed: "kraken", date, lines: 3000, instruments: 2 })].filter(({ ms }) => keep(ms));
  const text = lines.map(({ ms, text }) => `${ms + 20} ${text}\n`).join("");
  writeInto(store, `my-bucket/captures/main/${name}.jsonl`, text);
}

function* faultsOf(files: Set<string>): Generator<string> {
  const revisionOf = (name: string) => /-r(\d+)\.parquet$/.exec(name)?.[1] ?? "1";
  const dayOf = (name: string) => /feed=.*date=[^/]+/.exec(name)[0];
  const rows = [...files].filter((name) => /^(?!incidents|_).*\.parquet$/.test(name));
  for (const name of rows) {
    if (!files.has(name.replace(/^\w+/, "incidents"))) yield "rows without their incidents";
    if (rows.some((other) => dayOf(other) === dayOf(name) && revisionOf(other) !== revisionOf(name)))
      yield "two revisions";
  }
  for (const name of files) {
    const [, revision] = /^_records.*revision-(\d+)/.exec(name) ?? [];
    for (const { path, table } of revision ? JSON.parse(readFileSync(join(here, name), "utf8")).canonical_files : []) {
      const archived = `_archive/${dayOf(name)}/revision=${revision}/${table}${path.slice(dirname(path).length)}`;
      if (!files.has(path) && !files.has(archived.replace(/\/part-/, "-part-"))) yield "a record without its files";
    }
  }
}

/** Runs a command, and returns each kind of fault that a reader of the bucket could have met meanwhile. */
function faultsDuring(line: string): string[] {
  const [files, faults] = [new Set(filesIn(there)), new Set<string>()];
  rmSync(log, { force: true });
  const { status, stderr } = spawnSync("sh", ["-c", line], { cwd: home, env, encoding: "utf8" });
  expect(status, stderr + readFileSync(log, "utf8")).toBe(0);
  for (const entry of readFileSync(log, "utf8").match(/^\{.*/gm)) {
    const { msg, object } = JSON.parse(entry);
    if (msg.startsWith("Copied") && !object.startsWith("main/")) files.add(object);
    if (msg === "Deleted") files.delete(object);
    for (const fault of faultsOf(files)) faults.add(fault);
  }
  expect([[...files].sort(), filesIn(there)]).toEqual([filesIn(here), filesIn(here)]);
  return [...faults];
}

const states = () =>
  tickgate(["status", "--from", "2026-07-01", "--json"], { cwd: home })
    .json()
    .datasets.map(({ id, state, revision }) => `${id.slice(-2)} ${state} ${revision}`);

describe.skipIf(spawnSync("rclone", ["version"]).error)("the rclone script", () => {
  const noon = Date.parse("2026-07-01T12:00:00Z");
  const isInHole = (ms: number) => ms > noon && ms < noon + 600_000;
  const before = tempFolder();

  test("takes new days up, though another is held", () => {
    writeInto(home, "cycle.sh", script);
    writeInto(home, "tickgate-workspace/tickgate.yaml", blocksOf("docs/start.md", "yaml")[0]);
    // In a bucket, a folder that has no files can be listed.
    mkdirSync(there, { recursive: true });
    record("2026-07-01", "first", (ms) => !isInHole(ms));
    record("2026-07-02", "second");
    writeInto(store, "my-bucket/captures/main/third.jsonl", `${Date.parse("2026-07-03T23:59Z")} {"channel":"new"}\n`);
    expect(faultsDuring(command)).toEqual([]);
    expect(states()).toEqual(["01 promoted 1", "02 promoted 1", "03 quarantined 1"]);
  });

  test("replaces one day and withdraws another", () => {
    cpSync(there, before, { recursive: true, preserveTimestamps: true });
    record("2026-07-01", "found-later", isInHole);
    expect(tickgate(["revoke", "kraken/main/2026-07-02", "--reason", "busted"], { cwd: home }).code).toBe(0);
    expect(faultsDuring(command)).toEqual([]);
    expect(states().slice(0, 2)).toEqual(["01 promoted 2", "02 revoked 1"]);
  });

  test("is needed: a plain sync shows two revisions at once", () => {
    rmSync(there, { recursive: true });
    cpSync(before, there, { recursive: true, preserveTimestamps: true });
    expect(faultsDuring(`rclone sync ${here} store:my-bucket/canonical`)).toContain("two revisions");
  });

  test("leaves the bucket alone from a new machine, until the tables are copied down", () => {
    const published = filesIn(there);
    for (const name of ["canonical", "state.db", "state.db-wal", "state.db-shm", "reports"])
      rmSync(join(home, "tickgate-workspace", name), { recursive: true, force: true });
    expect(spawnSync("sh", ["-c", command], { cwd: home, env }).status).not.toBe(0);
    expect(filesIn(there)).toEqual(published);

    for (const name of ["canonical", "state.db", "state.db-wal", "state.db-shm", "reports"])
      rmSync(join(home, "tickgate-workspace", name), { recursive: true, force: true });
    cpSync(there, here, { recursive: true, preserveTimestamps: true });
    expect(faultsDuring(command)).toEqual([]);
    expect(states().slice(0, 2)).toEqual(["01 promoted 2", "02 revoked 1"]);
  });
});
