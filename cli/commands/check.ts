import { loadConfig } from "../../shared/judge/config/config.js";
import { judgePaths } from "../../shared/platform/judge-paths.js";
import type { CommonOptions } from "../options.js";
import { openProgress } from "../progress.js";
import { ledgerLine, resultLines } from "../render.js";
import { EXIT, print, table } from "../terminal.js";
import { workers } from "../threads.js";

export default async function check(paths: string[], options: CommonOptions & { feed?: string }): Promise<number> {
  const config = (await loadConfig(options.config)).withSource(options.source);
  const bar = await openProgress();
  const report = await judgePaths(paths, {
    config,
    feed: options.feed,
    workers,
    progress: (done, total) => bar.update("check", done, total),
  }).finally(() => bar.stop());

  print(options, report, () => [
    ...resultLines(report.checks, config.catalog.checks),
    "",
    ledgerLine(report.lines),
    ...table([[report.dataset ?? `${report.feed} captures`, report.status]]),
  ]);
  return report.status === "fail" ? EXIT.dataFailed : EXIT.ok;
}
