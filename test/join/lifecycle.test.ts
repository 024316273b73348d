import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sampleDay } from "../sample/day.js";
import { tickgate } from "../support/cli.js";
import { DATE } from "../support/dataset.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { Hosts, without } from "./hosts.js";

const outcome = ({ state, standby }) => [state.state, state.published_revision, standby.status];

it("a standby that comes late and adds something makes a revision, whose record names both recordings' files", async () => {
  const hosts = new Hosts();
  expect(outcome(await hosts.record("main", without(hosts.lines, 6, 6.1)).run())).toEqual(["promoted", 1, "warn"]);
  expect(outcome(await hosts.record("spare").run())).toEqual(["promoted", 2, "pass"]);
  const path = `_records/feed=kraken/stream=main/date=${DATE}/revision-2.json`;
  const { recordings } = JSON.parse(readFileSync(join(hosts.canonical, path), "utf8"));
  expect(recordings.map(({ stream }) => stream)).toEqual(["main", "spare"]);
  for (const { stream, raw_files } of recordings) {
    const folder = hosts.folder(stream);
    const sumOf = (name: string) =>
      createHash("sha256")
        .update(readFileSync(join(folder, name)))
        .digest("hex");
    expect(raw_files.map(({ name, sha256 }) => [name, sha256])).toEqual(
      readdirSync(folder).map((name) => [name, sumOf(name)]),
    );
  }
  const { state } = await hosts.run();
  expect((await hosts.run()).state.version).toBe(state.version);
});

it("one that adds nothing clears the warning, and makes no revision", async () => {
  const hosts = new Hosts();
  await hosts.record("main").run();
  expect(outcome(await hosts.record("spare").run())).toEqual(["promoted", 1, "pass"]);
});

it("one that comes late frees a day that was held", async () => {
  const hosts = new Hosts();
  expect((await hosts.record("main", without(hosts.lines, 6, 12)).run()).state.state).toBe("quarantined");
  expect(outcome(await hosts.record("spare").run())).toEqual(["promoted", 1, "pass"]);
});

it("a day that only the standby has is promoted, and again when its own recording comes", async () => {
  const hosts = new Hosts();
  const first = await hosts.record("spare").run();
  expect([...outcome(first), first.standby.detail]).toEqual([
    "promoted",
    1,
    "warn",
    "main has no recording of this day; spare has the day",
  ]);
  expect(outcome(await hosts.record("main").run())).toEqual(["promoted", 2, "pass"]);
  expect(await hosts.select("*", "splices")).toEqual([]);
});

it("a day waits for its own files if the standby is of no use", async () => {
  const hosts = new Hosts();
  hosts.record("main").record("spare", without(hosts.lines, 1, 23));
  rmSync(join(hosts.folder("main"), "0800.jsonl.gz"));
  expect((await hosts.run("2026-07-02T03:00:00Z")).state).toMatchObject({ state: "incomplete", waiting_for: "files" });
});

it("a standby's files can expire, and the day stays whole", async () => {
  const hosts = new Hosts();
  await hosts
    .record("main", without(hosts.lines, 6, 6.1))
    .record("spare")
    .run();
  rmSync(hosts.folder("spare"), { recursive: true });
  expect(outcome(await hosts.run())).toEqual(["promoted", 1, "pass"]);
});

it("a stream that becomes a standby keeps its published days, and gets no revision", async () => {
  const hosts = new Hosts({}, []);
  await hosts
    .record("main", without(hosts.lines, 6, 6.1))
    .record("spare", without(hosts.lines, 9, 9.1))
    .run();
  hosts.standby = ["spare"];
  const { datasets } = await hosts.record("spare").run();
  expect(datasets.map(({ stream, state, revision }) => [stream, state, revision]).sort()).toEqual([
    ["main", "promoted", 2],
    ["spare", "promoted", 1],
  ]);
});

describe("while the stream's own recording is absent", () => {
  const inEuros = ({ lines }: Hosts) => lines.map((line) => ({ ...line, text: line.text.replaceAll("/USD", "/EUR") }));
  const ofAnotherMarket = () => [...sampleDay({ feed: "kraken", date: DATE, days: 3, lines: 3000, seed: 9 })];
  /** `main` has only the first of three days. */
  const threeDays = (standbys = ["spare"]): Hosts => {
    const hosts = new Hosts({ days: 3 }, standbys);
    return hosts.record("main", without(hosts.lines, 24, 72));
  };
  /** A day that its standby cannot make good first waits for its own files. */
  async function outcomes(hosts: Hosts): Promise<string[]> {
    await hosts.run("2026-07-05T00:00:00Z");
    const { datasets } = await hosts.run("2026-07-09T00:00:00Z");
    return datasets
      .sort((a, b) => a.id.localeCompare(b.id))
      .map(({ state, held_by }) => (held_by.includes("standby") ? "held by standby" : state));
  }

  it.each([
    ["of other instruments", inEuros],
    [
      "that has just changed to other instruments",
      (hosts: Hosts) => [...without(hosts.lines, 24, 72), ...without(inEuros(hosts), 0, 24)],
    ],
    ["of another market under the same names", ofAnotherMarket],
  ])("a standby %s is held, day after day", async (_, linesOf) => {
    const hosts = threeDays();
    expect(await outcomes(hosts.record("spare", linesOf(hosts)))).toEqual([
      "promoted",
      "held by standby",
      "held by standby",
    ]);
    expect(await hosts.select("distinct date::text date", "trades")).toEqual([{ date: DATE }]);
  });

  it("the standby with the stream's instruments has the day, though another comes first", async () => {
    const hosts = threeDays(["other", "spare"]);
    expect(await outcomes(hosts.record("other", inEuros(hosts)).record("spare"))).toEqual(Array(3).fill("promoted"));
    expect(await hosts.select("*", "trades", "where instrument like '%EUR'")).toEqual([]);
  });
});

it("show names the excluded lines of each recording of a held day, so that --line finds them", async () => {
  const hosts = new Hosts();
  const spoilt = (at: number) =>
    without(hosts.lines, 6, 20).map((line, n) => (n === at ? { ...line, text: '{"a":' } : line));
  const { state } = await hosts.record("main", spoilt(100)).record("spare", spoilt(200)).run();
  const config = writeInto(tempFolder(), "tickgate.yaml", JSON.stringify(hosts.config));
  const show = (...flags: string[]) =>
    tickgate(["show", state.id, "--workspace", hosts.workspace, "--config", config, "--json", ...flags]).json();
  const { excluded } = show("--excluded");
  expect([state.state, excluded.length]).toEqual(["quarantined", show().rows.excluded]);
  const invalid = excluded.filter(({ reason }) => reason.startsWith("invalid"));
  expect(invalid.map(({ file }) => file.startsWith("spare/"))).toEqual([false, true]);
  for (const { file, line, text } of invalid) expect(show("--line", `${file}:${line}`).text).toBe(text);
});
