import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { sampleDay } from "../sample/day.js";
import { DATE } from "../support/dataset.js";
import { configOf, findings } from "../support/judge.js";
import { Hosts, without } from "./hosts.js";

const withHole = (hosts: Hosts): Hosts => hosts.record("main", without(hosts.lines, 6, 6.1));

const edited = (hosts: Hosts, edit: (text: string) => string) =>
  hosts.record(
    "spare",
    hosts.lines.map((line) => ({ ...line, text: edit(line.text) })),
  );

const overwritten = (hosts: Hosts, isWanted: (name: string) => boolean, bytes: string): void => {
  const folder = hosts.record("spare").folder("spare");
  for (const name of readdirSync(folder).filter(isWanted)) writeFileSync(join(folder, name), bytes);
};

it.each<[string, RegExp, (hosts: Hosts) => unknown]>([
  ["missing", /spare has no recording of this day/, () => {}],
  [
    "not readable",
    /spare has no data of this day that can be read/,
    (hosts) => overwritten(hosts, (name) => name.endsWith(".gz"), "\x1f\x8bnonsense"),
  ],
  [
    "of other instruments",
    /spare has none of the instruments of main/,
    (hosts) => edited(hosts, (text) => text.replaceAll("/USD", "/EUR")),
  ],
  [
    "of another market under the same names",
    /spare (differs from main|fails)/,
    (hosts) => hosts.record("spare", [...sampleDay({ feed: "kraken", date: DATE, lines: 3000, seed: 9 })]),
  ],
  [
    "on a clock that is half a minute ahead",
    /spare has a clock that is .* from that of main/,
    (hosts) =>
      hosts.record(
        "spare",
        hosts.lines.map((line) => ({ ...line, latency: 30_000 })),
      ),
  ],
  [
    "on a clock that is an hour behind",
    /spare has a clock/,
    (hosts) =>
      hosts.record(
        "spare",
        hosts.lines.map((line) => ({ ...line, latency: -3_600_000 })),
      ),
  ],
])("a standby that is %s leaves the day as it is alone, and the check says why", async (_, why, spoil) => {
  const hosts = withHole(new Hosts());
  spoil(hosts);
  const { state, report, standby } = await hosts.run();
  expect(standby.detail).toMatch(why);
  expect(findings(report)).toEqual({ ...findings(alone.report), standby: "warn" });
  expect([state.state, report.incidents, report.usable]).toEqual([
    "promoted",
    alone.report.incidents,
    alone.report.usable,
  ]);
  for (const table of TABLES) expect(await hosts.select("*", table)).toEqual(await alone.hosts.select("*", table));
});

const TABLES = ["trades", "quotes", "book", "tops", "excluded", "instruments", "splices"];
let alone: Awaited<ReturnType<Hosts["run"]>> & { hosts: Hosts };
beforeAll(async () => {
  const hosts = withHole(new Hosts({}, []));
  alone = { hosts, ...(await hosts.run()) };
});

it("a standby with a damaged file still fills the rest, and is warned of", async () => {
  const hosts = withHole(new Hosts());
  overwritten(hosts, (name) => name.startsWith("1600"), "");
  const { report, standby } = await hosts.run();
  expect([standby.status, report.usable.trades]).toEqual(["warn", 1]);
  expect(standby.detail).toMatch(/spare filled .* is itself only/);
});

it("a first recording that is wrong throughout gives way to its standby", async () => {
  const hosts = new Hosts();
  const { state, standby } = await hosts
    .record(
      "main",
      hosts.lines.map((line) => ({ ...line, latency: 3_600_000 })),
    )
    .record("spare")
    .run();
  expect([state.state, standby.status]).toEqual(["promoted", "warn"]);
  expect(standby.detail).toMatch(/main has a clock .*; spare has the day/);
});

it.each([
  [{ main: { standby: ["main"] } }, 'streams.main.standby: "main" cannot be its own standby'],
  [
    { a: { standby: ["spare"] }, b: { standby: ["spare"] } },
    'streams.b.standby: "spare" is already the standby of "a"',
  ],
  [{ a: { standby: ["b"] }, b: { standby: ["c"] } }, '"b" has standbys of its own'],
  [{ a: { standby: ["../b"] } }, "is a path"],
])("the config %j is refused", async (streams, message) => {
  await expect(configOf({ feeds: { kraken: { streams } } })).rejects.toThrow(message);
});
