import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { logUniform, seeded } from "../../shared/sample/random.js";
import { SAMPLE_FEEDS } from "../sample/dialects.js";
import { runInProcess } from "../support/cycle.js";
import { tempFolder } from "../support/folder.js";
import { recordOrdinaryDays } from "./script.js";

/**
 * STREAMS=40 DAYS=5 npx vitest run test/truth/ordinary                          200 days
 * SEED=17 STREAMS=1 DAYS=5 KEEP=/tmp/kept npx vitest run test/truth/ordinary    one stream again, with its files kept
 */
const STREAMS = Number(process.env.STREAMS ?? SAMPLE_FEEDS.length);
const DAYS = Number(process.env.DAYS ?? 1);
const FIRST_SEED = Number(process.env.SEED ?? 1);

it(`at most 1% of ${STREAMS * DAYS} ordinary days warn`, { timeout: 60_000 * STREAMS * DAYS }, async () => {
  const amber: string[] = [];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + STREAMS; seed++) {
    const root = tempFolder();
    const feed = SAMPLE_FEEDS[seed % SAMPLE_FEEDS.length];
    const perDay = Math.round(logUniform(seeded(seed + 0x0da7), 1000, 30_000));
    const { source, dates } = await recordOrdinaryDays(root, { feed, seed, days: DAYS, perDay });
    const { workspace, datasets } = await runInProcess(join(root, "raw"), { workspace: join(root, "workspace") });
    for (const date of dates) {
      const { state, judged, report } = datasets.find((day) => day.date === date);
      if (state === "promoted" && judged.status === "pass") continue;
      const { checks } = JSON.parse(readFileSync(join(workspace, report), "utf8"));
      const found = checks.flatMap(({ check, status, detail }) =>
        /warn|fail/.test(status) ? `${check}: ${detail}` : [],
      );
      amber.push(`seed ${seed}, ${feed} (${perDay} orders a day, ${source}), ${date} ${state}. ${found.join(" | ")}`);
    }
    if (process.env.KEEP) cpSync(root, join(process.env.KEEP, `${seed}`), { recursive: true });
    rmSync(root, { recursive: true });
  }
  if (process.env.STREAMS) console.log([`${amber.length} of ${STREAMS * DAYS} days warn`, ...amber].join("\n"));
  expect(amber.length, amber.join("\n")).toBeLessThanOrEqual((STREAMS * DAYS) / 100);
});
