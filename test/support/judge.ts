import { Config, parseConfig } from "../../shared/judge/config/config.js";
import type { Report } from "../../shared/model/report.js";
import type { CheckResult } from "../../shared/model/result.js";
import { judgePaths as judgeInPlace } from "../../shared/platform/judge-paths.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import { type DatasetSpec, fileBytes, type Line, NOW, writeDataset } from "./dataset.js";
import { tempFolder, writeInto } from "./folder.js";

export interface JudgeOptions {
  /** What a config file would hold, or a `Config`. */
  config?: object;
  /** For loose captures. */
  feed?: string;
  now?: string;
  /** Structural checks whose failure does not keep the market checks from being judged. */
  waived?: string[];
}

export const configOf = async (document: object = {}): Promise<Config> =>
  document instanceof Config ? document : parseConfig(JSON.stringify(document), "config");

/** What `tickgate check` does with a folder or files, in this process. */
export async function judgePaths(paths: string | string[], options: JudgeOptions = {}): Promise<Report> {
  const { config, now = NOW, ...rest } = options;
  return judgeInPlace([paths].flat(), {
    ...rest,
    config: await configOf(config),
    now: new Date(now),
    workers: new Workers(0),
  });
}

/** Judges lines as a loose capture, which needs no manifest, stamps or full day. */
export function judgeLines(feed: string, lines: readonly Line[], options: JudgeOptions = {}): Promise<Report> {
  const name = "capture.jsonl";
  return judgePaths(writeInto(tempFolder(), name, fileBytes(name, lines)), { ...options, feed });
}

export const judgeDataset = (spec: DatasetSpec, options: JudgeOptions = {}): Promise<Report> =>
  judgePaths(writeDataset(spec).folder, options);

export function resultOf({ checks }: { checks: readonly CheckResult[] }, name: string): CheckResult {
  const result = checks.find(({ check }) => check === name);
  if (!result) throw new Error(`the report has no result for ${name}`);
  return result;
}

/** The checks that warn or fail, as `{ duplicates: "warn" }`. A healthy report gives `{}`. */
export const findings = ({ checks }: { checks: readonly CheckResult[] }): Record<string, string> =>
  Object.fromEntries(checks.flatMap(({ check, status }) => (/warn|fail/.test(status) ? [[check, status]] : [])));
