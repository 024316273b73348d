import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { archive, byDay } from "../../shared/sample/archive.js";
import { sampleDay } from "../sample/day.js";
import { tickgate } from "../support/cli.js";
import { DATE, NOW } from "../support/dataset.js";
import { tempFolder } from "../support/folder.js";

test("a backfill gives the same files and records on several threads as on one", () => {
  const root = tempFolder();
  for (const [seed, stream] of ["a", "b", "c", "d"].entries()) {
    const lines = sampleDay({ feed: "kalshi", date: DATE, days: 4, lines: 400, instruments: 2, seed });
    for (const [date, own] of byDay(lines, DATE, 4)) archive(own, { root, feed: "kalshi", stream, date });
  }
  const [alone, together] = ["1", "2"].map((TICKGATE_CPUS) => {
    const workspace = tempFolder();
    const run = tickgate(["run", root, "--workspace", workspace, "--now", NOW, "--json"], { env: { TICKGATE_CPUS } });
    expect(run.json().datasets).toMatchObject(Array(16).fill({ state: "promoted", revision: 1 }));
    const names = readdirSync(join(workspace, "canonical"), { recursive: true }).filter((name) => /\.\w+$/.test(name));
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(workspace, "canonical", name), "base64")]));
  });
  expect(together).toEqual(alone);
});
