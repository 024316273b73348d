import { runCycle } from "../../functions/embedded.js";
import { messageOf } from "../../shared/base/errors.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { isStopped } from "../../shared/lifecycle/transitions.js";
import { refuseOverlap } from "../../shared/platform/local/workspace.js";
import { openRawRoot } from "../../shared/platform/raw.js";
import { requireVenue } from "../../shared/venues/index.js";
import { requireRange } from "../filter.js";
import { type FilterOptions, isDeployed, type WorkspaceOptions } from "../options.js";
import { datasetLines, summaryOf, tallyLine } from "../render.js";
import { inWorkspace } from "../session.js";
import { EXIT, note, print } from "../terminal.js";

export interface RunResult {
  datasets: DatasetState[];
  /** The datasets that this run changed. */
  changed: DatasetState[];
  exitCode: number;
}

export function runRoot(root: string, options: WorkspaceOptions & FilterOptions): Promise<RunResult> {
  const filter = { from: options.from, to: options.to, feed: options.feed };
  return inWorkspace(
    options,
    async (context) => {
      const { state, bus } = context.platform;
      const { ids, driven, failures } = await runCycle(context, { root, ...filter });
      for (const { id, error } of failures) note(`${id}: ${messageOf(error)}`);
      const datasets = (await state.list(filter)).filter(({ id }) => ids.has(id));
      const held = bus.outcomes.some((outcome) => isStopped(outcome.state));
      const exitCode = failures.length > 0 ? EXIT.error : held ? EXIT.dataFailed : EXIT.ok;
      return { datasets, changed: datasets.filter(({ id }) => driven.has(id)), exitCode };
    },
    async ({ catalog }) => {
      filter.feed &&= requireVenue(catalog.venues, filter.feed).feed;
      await openRawRoot(root);
      refuseOverlap(root, options.workspace);
    },
  );
}

export default async function run(root: string, options: WorkspaceOptions & FilterOptions): Promise<number> {
  requireRange(options);
  const { datasets, changed, exitCode } = isDeployed(options)
    ? await (await import("../run-deployed.js")).runDeployed(root, options)
    : await runRoot(root, options);
  if (datasets.length === 0)
    note(`found no dataset in ${root}: one is a folder {feed}/{stream}/{date} with a manifest`);
  print(options, { datasets: datasets.map(summaryOf) }, () => [
    ...(changed.length > 0 ? datasetLines(changed) : ["Nothing new."]),
    "",
    tallyLine(datasets),
  ]);
  return exitCode;
}
