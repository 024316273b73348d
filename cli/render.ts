import { resolve } from "node:path";
import { count, counted, flagsText, shareText } from "../shared/base/wording.js";
import type { Check } from "../shared/judge/checks/check.js";
import type { Config } from "../shared/judge/config/config.js";
import type { LineCounts } from "../shared/judge/ledger/ledger.js";
import { adviceOf, nextSteps, reasonOf } from "../shared/lifecycle/advice.js";
import type { DatasetState } from "../shared/lifecycle/state.js";
import { LOSS_WORDS } from "../shared/model/loss.js";
import type { Report } from "../shared/model/report.js";
import type { CheckResult, Sample } from "../shared/model/result.js";
import { AFFECTED } from "../shared/model/tables.js";
import {
  causeOf,
  checkNamed,
  headline,
  holesOf,
  lossesOf,
  lossText,
  lostOf,
  problemsOf,
  readable,
  standbyText,
  timesText,
  usableOf,
  usableText,
  whyNoShares,
} from "../shared/report/figures.js";
import { DEFAULT_WORKSPACE, ownConfig, type WorkspaceOptions } from "./options.js";
import { plain, table } from "./terminal.js";

/** How results and datasets read on a terminal. */

const SHOWN_SAMPLES = 3;

export const placeOf = ({ file, line }: Sample): string =>
  file === null ? "" : line === null ? `${file}: ` : `${file} line ${line}: `;

/** A report keeps only a check's first findings, so their number is not given as if it were the whole. */
function evidence(result: CheckResult, checks: readonly Check[]): string[] {
  const { status, samples } = result;
  if (status !== "warn" && status !== "fail") return [];
  const cause = causeOf(result, checks);
  return [
    ...samples.slice(0, SHOWN_SAMPLES).map((sample) => placeOf(sample) + readable(sample.detail)),
    ...(samples.length > SHOWN_SAMPLES ? ["and more: --json has further examples"] : []),
    ...(cause ? [`usual cause: ${cause}`] : []),
  ].map((line) => `    ${line}`);
}

/** What failed comes first, and then what warned. */
export function resultLines(results: readonly CheckResult[], checks: readonly Check[]): string[] {
  const ordered = [...new Set([...problemsOf(results), ...results])];
  return table(
    ordered.flatMap((result) => [
      [checkNamed(checks, result.check)?.title ?? "", result.check, result.status, readable(result.detail)],
      ...evidence(result, checks),
    ]),
  );
}

/** When the longest hole of each cause began and ended. */
const holeLines = (report: Report): string[] =>
  lossesOf(report.losses).flatMap(({ cause, count }) =>
    holesOf(report, cause)
      .slice(0, 1)
      .map((hole) => {
        const times = timesText(report.window?.start.slice(0, 10) ?? "", hole);
        return `  ${count > 1 ? "longest " : ""}${LOSS_WORDS[cause][0]}: ${times} UTC`;
      }),
  );

/** What was read, and how much of it can be used. */
export function readingLines(report: Report): string[] {
  const usable = usableText(report.usable) || whyNoShares(report);
  const [lost, joined] = [lossText(report.losses), standbyText(report)];
  return [
    ...(report.envelope ? [plain(`Envelope: ${report.envelope}`)] : []),
    ledgerLine(report.lines),
    ...(lost ? [`Lost: ${lost}`, ...holeLines(report)] : []),
    ...(joined ? [plain(`Standby: ${joined}`)] : []),
    ...(usable ? [`Usable: ${usable}`] : []),
  ];
}

function ledgerLine({ total, ...classes }: LineCounts): string {
  const parts = Object.entries(classes).map(([name, lines]) => `${count(lines)} ${name}`);
  return `${counted(total, "line")}: ${parts.join(", ")}`;
}

export function summaryOf(dataset: DatasetState) {
  const { id, state, revision, published_revision, updated_at } = dataset;
  return { id, state, revision, published_revision, reason: reasonOf(dataset), updated_at };
}

/** A held revision says which one the tables still hold. */
function revisionCell({ revision, published_revision: published }: DatasetState): string {
  return published === null || published === revision ? String(revision) : `${revision} (${published} published)`;
}

/** With a config, the table has what each day lost and how much of it is usable, and its reasons have titles. */
export function datasetLines(states: readonly DatasetState[], config?: Config): string[] {
  const reason = (state: DatasetState): string => {
    if (!config) return readable(reasonOf(state));
    const lost = lostOf(state);
    return `${headline(state, config)}${lost && `. Lost: ${lost}`}`;
  };
  const tables = AFFECTED.filter((name) => config && states.some((state) => name in usableOf(state)));
  const shares = (state: DatasetState): string[] =>
    tables.map((name) => usableOf(state)[name]).map((share) => (share === undefined ? "-" : shareText(share)));
  return table([
    [
      "DATASET",
      "STATE",
      "REV",
      ...tables.map((name, at) => `${at === 0 ? "USABLE: " : ""}${name.toUpperCase()}`),
      "REASON",
    ],
    ...states.map((dataset) => [dataset.id, dataset.state, revisionCell(dataset), ...shares(dataset), reason(dataset)]),
  ]);
}

export function tallyLine(states: readonly DatasetState[]): string {
  const tally = new Map<string, number>();
  for (const { state } of states) tally.set(state, (tally.get(state) ?? 0) + 1);
  const parts = [...tally].sort(([, a], [, b]) => b - a).map(([state, n]) => `${count(n)} ${state}`);
  return counted(states.length, "dataset") + (parts.length > 0 ? `: ${parts.join(", ")}` : "");
}

function placeFlags({ project, deployment, workspace, config }: WorkspaceOptions): string {
  if (project) return flagsText({ project, deployment, config });
  return flagsText({
    workspace: workspace === DEFAULT_WORKSPACE ? undefined : workspace,
    config: config === ownConfig(workspace) ? undefined : config,
  });
}

/** A page or a message is read from anywhere, so its commands name their workspace and config in full. */
export const fullFlags = ({ project, deployment, workspace, config }: WorkspaceOptions): string =>
  placeFlags({
    project,
    deployment,
    workspace: resolve(workspace),
    config: config && !project ? resolve(config) : undefined,
  });

/** A command for the user to run next, with the flags that lead it to the same datasets and limits. */
export const commandLine = (command: string, options: WorkspaceOptions): string => plain(command + placeFlags(options));

export function nextLines(state: DatasetState, options: WorkspaceOptions): string[] {
  const advice = adviceOf(state);
  const steps = nextSteps(state).flatMap(({ does, command }) => [`${does}:`, `  ${commandLine(command, options)}`]);
  return advice || steps.length > 0 ? ["", ...(advice ? [advice] : []), ...steps] : [];
}

export const twinLines = (states: readonly DatasetState[], config: Config): string[] =>
  states.flatMap(({ id, held_by, feed, stream }) =>
    config.twinsOf(held_by, feed, stream).map((text) => `${id}: ${text}`),
  );
