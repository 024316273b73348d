import { count, counted, flagsText } from "../shared/base/wording.js";
import type { Check } from "../shared/judge/checks/check.js";
import type { LineCounts } from "../shared/judge/ledger/ledger.js";
import { nextCommand, reasonOf } from "../shared/lifecycle/advice.js";
import type { DatasetState } from "../shared/lifecycle/state.js";
import type { CheckResult, Sample } from "../shared/model/result.js";
import { DEFAULT_WORKSPACE, type WorkspaceOptions } from "./options.js";
import { plain, table } from "./terminal.js";

/** How results and datasets read on a terminal. */

const SHOWN_SAMPLES = 3;

export const placeOf = ({ file, line }: Sample): string =>
  file === null ? "" : line === null ? `${file}: ` : `${file} line ${line}: `;

function evidence({ status, samples, check }: CheckResult, checks: readonly Check[]): string[] {
  if (status !== "warn" && status !== "fail") return [];
  const more = samples.length - SHOWN_SAMPLES;
  const remedy = checks.find(({ name }) => name === check)?.remedy;
  return [
    ...samples.slice(0, SHOWN_SAMPLES).map((sample) => placeOf(sample) + sample.detail),
    ...(more > 0 ? [`and ${count(more)} more with --json`] : []),
    ...(remedy ? [`usual cause: ${remedy}`] : []),
  ].map((line) => `    ${line}`);
}

export const resultLines = (results: readonly CheckResult[], checks: readonly Check[]): string[] =>
  table(results.flatMap((result) => [[result.check, result.status, result.detail], ...evidence(result, checks)]));

export function ledgerLine({ total, ...classes }: LineCounts): string {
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

export const datasetLines = (states: readonly DatasetState[]): string[] =>
  table([
    ["DATASET", "STATE", "REV", "REASON"],
    ...states.map((dataset) => [dataset.id, dataset.state, revisionCell(dataset), reasonOf(dataset)]),
  ]);

export function tallyLine(states: readonly DatasetState[]): string {
  const tally = new Map<string, number>();
  for (const { state } of states) tally.set(state, (tally.get(state) ?? 0) + 1);
  const parts = [...tally].sort(([, a], [, b]) => b - a).map(([state, n]) => `${count(n)} ${state}`);
  return counted(states.length, "dataset") + (parts.length > 0 ? `: ${parts.join(", ")}` : "");
}

/** A command for the user to run next, with the flags that lead it to the same datasets and limits. */
export function commandLine(command: string, { project, deployment, workspace, config }: WorkspaceOptions): string {
  const place = project ? { project, deployment } : workspace === DEFAULT_WORKSPACE ? {} : { workspace };
  return plain(command + flagsText({ ...place, config }));
}

export function nextLines(state: DatasetState, options: WorkspaceOptions): string[] {
  const command = nextCommand(state);
  if (command === undefined) return [];
  const purpose = state.closed_by_operator ? "To reopen it" : state.held_by.length > 0 ? "To publish anyway" : "Next";
  return ["", `${purpose}: ${commandLine(command, options)}`];
}
