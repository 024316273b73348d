import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { tempFolder, writeInto } from "../support/folder.js";
import { ABSENT, CLEAN, HELD, ODD, RELEASED, report, SILENT, workspaceOfDays } from "./site.js";

let workspace: string;
let root: string;
const pageOf = (id: string, folder = join(workspace, "reports")) =>
  readFileSync(join(folder, id, "index.html"), "utf8");

beforeAll(async () => {
  ({ workspace, root } = await workspaceOfDays());
});

test("it writes an overview and a page for each dataset, with no raw data there to read", () => {
  const { code, json } = report(workspace);
  expect([code, json()]).toEqual([0, { overview: join(workspace, "reports/index.html"), datasets: 6, faults: [] }]);
  const titles = ["", CLEAN, SILENT, RELEASED, HELD, ABSENT].map((id) => /<title>(.*) · /.exec(pageOf(id))[1]);
  expect(titles).toEqual([
    "3 days need attention",
    `${CLEAN}: Promoted`,
    `${SILENT}: Promoted with warnings`,
    `${RELEASED}: Released by waiver`,
    `${HELD}: Quarantined`,
    `${ABSENT}: Not arrived`,
  ]);
  for (const id of ["", ODD, RELEASED]) expect(pageOf(id)).not.toMatch(/<img|\u202e/);
});

test("a filter leaves days out, and may leave none", () => {
  const out = tempFolder();
  expect(report(workspace, "--out", out, "--to", "2026-07-02").code).toBe(0);
  expect(readdirSync(join(out, "kalshi/main"))).toEqual(["2026-07-01", "2026-07-02"]);
  expect(pageOf("", out)).toContain("within --to 2026-07-02");
  expect(report(workspace, "--out", out, "--feed", "kraken").code).toBe(0);
  expect(pageOf("", out)).toContain("No datasets");
});

test("a filtered overview never replaces the whole one, nor cuts a day off from its neighbours", () => {
  const out = tempFolder();
  report(workspace, "--out", out);
  const before = [pageOf("", out), pageOf(SILENT, out)];
  const { overview } = report(workspace, "--out", out, "--from", "2026-07-02", "--to", "2026-07-02").json();
  expect(overview).toBe(join(out, "from-2026-07-02-to-2026-07-02.index.html"));
  expect([pageOf("", out), pageOf(SILENT, out)]).toEqual(before);
});

test("a day that never came claims no passed check", () => {
  expect(pageOf(ABSENT)).toContain("No file has arrived");
  expect([ABSENT, CLEAN].map((id) => pageOf(id).includes("Checks passed"))).toEqual([false, true]);
});

test("it writes neither over another's index.html nor into the raw root", () => {
  const out = tempFolder();
  writeInto(out, "index.html", "mine");
  expect(report(workspace, "--out", out)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/not a tickgate report/),
  });
  expect([readdirSync(out), pageOf("", out)]).toEqual([["index.html"], "mine"]);
  expect(report(workspace, "--out", join(root, "html"))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/raw root/),
  });
  expect(existsSync(root)).toBe(false);
});

test("a damaged stored report is named, and stops no other page", () => {
  const [stored, out] = [join(workspace, "reports", HELD), tempFolder()];
  for (const name of readdirSync(stored).filter((name) => name.endsWith(".json")))
    writeFileSync(join(stored, name), "{}");
  const { code, stderr } = report(workspace, "--out", out);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${HELD}: the report`)]);
  expect(pageOf(HELD, out)).toContain("The checks cannot be shown");
  expect(pageOf(CLEAN, out)).toContain("record_counts");
});
