import { DAY, dayWindow, toDate, toMicros } from "../../../shared/base/time.js";
import { assess, assessDay } from "../../../shared/judge/assess.js";
import { STRUCTURAL_CHECKS } from "../../../shared/judge/checks/structure/index.js";
import { Config } from "../../../shared/judge/config/config.js";
import type { ClosingState } from "../../../shared/judge/state/closing-state.js";
import { closingText, parseClosing } from "../../../shared/judge/state/closing-state.js";
import type { Report } from "../../../shared/model/report.js";
import { FileMetrics } from "../../../shared/platform/local/metrics.js";
import { openPaths } from "../../../shared/platform/paths.js";
import { Workers } from "../../../shared/platform/threads/workers.js";
import type { DatasetSpec, Line } from "../../support/dataset.js";
import { DATE, NOW, writeDataset } from "../../support/dataset.js";

const open = (spec: DatasetSpec) => openPaths([writeDataset(spec).folder], undefined, new Config().catalog.venues);

const defaults = async () => ({
  config: new Config(),
  workers: new Workers(0),
  metrics: await FileMetrics.open(undefined),
  now: new Date(NOW),
  waived: STRUCTURAL_CHECKS.map(({ name }) => name),
});

/** The reports of days from `DATE` on, each opened from the stored closing state of the one before. */
export async function judgeChain(feed: string, days: readonly Line[][]): Promise<Report[]> {
  const reports: Report[] = [];
  let opening: ClosingState | undefined;
  for (const [index, lines] of days.entries()) {
    const date = toDate(toMicros(DATE) + index * DAY);
    const day = await assessDay(await open({ feed, date, lines }), { ...(await defaults()), opening });
    opening = parseClosing(closingText(day.closing()));
    reports.push(day.report);
  }
  return reports;
}

/** A day's report, with the stream's earlier days given as their reports. */
export async function judgeAfter(earlier: readonly Report[], spec: DatasetSpec): Promise<Report> {
  const days = earlier.map((report) => ({
    date: DATE,
    window: dayWindow(DATE),
    rows: report.rows_by_type,
    metrics: Object.fromEntries(report.checks.map(({ check, metrics }) => [check, metrics])),
  }));
  return assess(await open(spec), { ...(await defaults()), earlierDays: async () => days });
}
