import { dayWindow } from "../../shared/base/time.js";
import { assess } from "../../shared/judge/assess.js";
import { STRUCTURAL_CHECKS } from "../../shared/judge/checks/structure/index.js";
import { Config } from "../../shared/judge/config/config.js";
import type { Report } from "../../shared/model/report.js";
import { FileMetrics } from "../../shared/platform/local/metrics.js";
import { openPaths } from "../../shared/platform/paths.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import type { DatasetSpec } from "../support/dataset.js";
import { DATE, NOW, writeDataset } from "../support/dataset.js";

/** A day's report, with the stream's earlier days given as their reports. */
export async function judgeAfter(earlier: readonly Report[], spec: DatasetSpec): Promise<Report> {
  const config = new Config();
  const recording = await openPaths([writeDataset(spec).folder], undefined, config.catalog.venues);
  const days = earlier.map((report) => ({
    date: DATE,
    window: dayWindow(DATE),
    rows: report.rows_by_type,
    metrics: Object.fromEntries(report.checks.map(({ check, metrics }) => [check, metrics])),
  }));
  return assess(recording, {
    config,
    workers: new Workers(0),
    metrics: await FileMetrics.open(undefined),
    now: new Date(NOW),
    waived: STRUCTURAL_CHECKS.map(({ name }) => name),
    earlierDays: async () => days,
  });
}
