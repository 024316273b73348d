import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { EXIT } from "../../cli/terminal.js";
import { DAY, toDate, toMicros } from "../../shared/base/time.js";
import { archive } from "../../shared/sample/archive.js";
import { sampleDay } from "../../test/sample/day.js";
import { SAMPLE_FEEDS } from "../../test/sample/dialects.js";
import { CLI, inScratch, measure, median, rounded } from "../measure.js";

/** Times `tickgate report`, whole process, on a workspace of judged days whose raw root has been removed. */

const [LINES, RUNS] = [1000, 3];

const { values } = parseArgs({ options: { datasets: { type: "string", default: "1000" } } });
const datasets = Number(values.datasets);
const dateOf = (index: number): string =>
  toDate(toMicros("2026-01-01") + Math.floor(index / SAMPLE_FEEDS.length) * DAY);

await inScratch((folder) => {
  const root = join(folder, "raw");
  const morningAfter = `${dateOf(datasets - 1 + SAMPLE_FEEDS.length)}T07:00:00Z`;
  const flags = ["--workspace", join(folder, "workspace"), "--now", morningAfter, "--json"];
  for (let index = 0; index < datasets; index++) {
    const day = { feed: SAMPLE_FEEDS[index % SAMPLE_FEEDS.length], date: dateOf(index) };
    // One day in seven has lost lines, so that its page has evidence and incidents.
    const lines = [...sampleDay({ ...day, lines: LINES, seed: index })].filter(
      (_, at) => index % 7 > 0 || at % 20 < 19,
    );
    archive(lines, { ...day, root, rotationMinutes: 1440 });
  }
  measure([CLI, "run", root, ...flags], EXIT.dataFailed);
  rmSync(root, { recursive: true });

  const { stdout, seconds } = median(
    Array.from({ length: RUNS }, (_, run) =>
      measure([CLI, "report", "--out", join(folder, `report-${run}`), ...flags]),
    ),
  );
  console.log(JSON.stringify({ datasets: JSON.parse(stdout).datasets, seconds: rounded(seconds) }));
});
