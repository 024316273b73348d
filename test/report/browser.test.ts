import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CHECKS } from "../../shared/judge/checks/index.js";
import { CLEAN, HELD, MARKUP, ODD, RELEASED, report, SILENT, workspaceOfDays } from "./site.js";

const executablePath =
  process.env.CHROMIUM ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);
if (!executablePath)
  process.stderr.write("Skipping the browser tests: put chromium on PATH, or name it in CHROMIUM.\n");

const OFFLINE = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);

describe.skipIf(!executablePath)("the report in Chromium", () => {
  let browser: Browser;
  let workspace: string;

  beforeAll(async () => {
    ({ workspace } = await workspaceOfDays());
    expect(report(workspace).code).toBe(0);
    browser = await chromium.launch({ executablePath, args: [...OFFLINE, "--no-first-run"] });
  });
  afterAll(() => browser?.close());

  /** Any error, or any request but for a page itself, fails the test. */
  async function open(id = "", options = {}) {
    const page = await browser.newPage({ timezoneId: "Asia/Tokyo", ...options });
    const trouble: string[] = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => /^file:.*\/index\.html$/.test(request.url()) || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(pathToFileURL(join(workspace, "reports", id, "index.html")).href);
    return page;
  }
  const section = (page, title: string) => page.locator("section", { has: page.locator(`h2:text-is("${title}")`) });

  test("the calendar colours each outcome differently, and leads to each day", async () => {
    const page = await open();
    const days = page.locator("tr:has-text('kalshi/main') a.day");
    const colours = await days.evaluateAll((all) => all.map((day) => getComputedStyle(day).backgroundColor));
    expect(new Set(colours).size).toBe(5);
    expect(await page.locator(".trend canvas").count()).toBe(2);
    await days.nth(3).click();
    await page.waitForURL(/07-04/);
    await page.click("a[rel=prev]");
    await page.waitForURL(/07-03/);
    await page.click("text=Overview");
    await page.locator("a.day").first().click();
    await page.waitForURL(/07-05/);
    expect(await page.title()).toContain(ODD);
  });

  test("a held day has its checks, evidence, ledger, history and next command", async () => {
    const page = await open(HELD);
    expect(await section(page, "Checks").locator("tbody tr").count()).toBe(CHECKS.length);
    const findings = await section(page, "Findings").innerText();
    expect(findings).toMatch(/30 of 1,440; any warns, fail limit 1%[\s\S]*0000\.jsonl\.gz:501 30 missing after 500/);
    expect(await section(page, "Ledger").innerText()).toMatch(/data\s+1,410\s+100%/);
    expect(await section(page, "History").innerText()).toMatch(/discovered[\s\S]*quarantined/);
    await page.click(".lead button");
    expect(await page.evaluate(() => getSelection().toString())).toBe(
      `tickgate release ${HELD} --waive nats_continuity --reason '...' --workspace '${workspace}'`,
    );
  });

  test("the plot marks an incident where it was, in UTC", async () => {
    /** Which twelfths of the two hours are coloured along the plot's top edge. */
    const marked = (page) =>
      page.evaluate(() => {
        const canvas = document.querySelector("canvas");
        const { offsetLeft, offsetTop, offsetWidth } = document.querySelector(".u-over");
        const pixel = (part) =>
          canvas.getContext("2d").getImageData(offsetLeft + ((part + 0.5) / 12) * offsetWidth, offsetTop + 2, 1, 1)
            .data;
        return [...Array(12).keys()].filter((part) => pixel(part)[0] > 200 && pixel(part)[2] < 100);
      });
    expect(await marked(await open(CLEAN))).toEqual([]);
    const page = await open(SILENT);
    expect(await marked(page)).toEqual([3]);
    const { width } = await page.locator(".u-over").boundingBox();
    await page.hover(".u-over", { position: { x: (2.5 / 8) * width, y: 50 } });
    await page.waitForSelector('.readout:text-is("00:30 to 00:45: 61 rows · silence")');
  });

  test("markup in an instrument, a raw line, a reason or a stream stays text", async () => {
    for (const [id, title, text] of [
      [RELEASED, "Incidents", MARKUP],
      [ODD, "Findings", MARKUP],
      [RELEASED, "History", MARKUP],
      ["", "Needs attention", ODD],
    ]) {
      const page = await open(id);
      expect(await section(page, title).innerText()).toContain(text);
      expect([await page.locator("img, h1 i, h3 i").count(), await page.locator("script").count()]).toEqual([0, 1]);
    }
  });

  test.each(["", HELD, ODD])("page %j fits a phone and a desk, light and dark", async (id) => {
    const page = await open(id);
    const backgrounds = new Set();
    for (const [colorScheme, width] of [
      ["dark", 340],
      ["light", 1440],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await page.waitForFunction(
        () => document.querySelector(".u-wrap").clientWidth === document.querySelector(".chart").clientWidth,
      );
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    expect(backgrounds.size).toBe(2);
  });
});
