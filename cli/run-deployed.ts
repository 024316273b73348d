import { randomUUID } from "node:crypto";
import { UsageError } from "../shared/base/errors.js";
import { parseStored } from "../shared/base/stored.js";
import { counted } from "../shared/base/wording.js";
import { isHeldBack } from "../shared/lifecycle/advice.js";
import { type CycleRequest, cycleReceipt, receiptName } from "../shared/lifecycle/cycle-request.js";
import { MESSAGE_VERSION } from "../shared/lifecycle/messages.js";
import type { DatasetState } from "../shared/lifecycle/state.js";
import { stageOf } from "../shared/lifecycle/transitions.js";
import { readJson } from "../shared/model/objects.js";
import { isBucketUrl } from "../shared/platform/raw.js";
import type { RunResult } from "./commands/run.js";
import { onDeployment } from "./deployed.js";
import { type FilterOptions, refuseClock, type WorkspaceOptions } from "./options.js";
import { EXIT, note } from "./terminal.js";
import { waitFor } from "./wait.js";

const isAtWork = (state: DatasetState): boolean => stageOf(state) !== undefined || state.unannounced;

/** Asks a deployment for a cycle now, and waits until no stage has work left on what it found. */
export async function runDeployed(root: string, options: WorkspaceOptions & FilterOptions): Promise<RunResult> {
  if (!isBucketUrl(root)) throw new UsageError(`a deployment cannot read ${root}: give its gs:// raw root`);
  refuseClock(options);
  return onDeployment(options, async (deployment) => {
    const { work, state, raw } = deployment.platform();
    const { feed, from, to } = options;
    const id = randomUUID();
    const { location } = await raw(root);
    const request: CycleRequest = { version: MESSAGE_VERSION, root: location, feed, from, to, receipt: id };
    await deployment.bus.send("discover", request);
    const { name } = await waitFor(() => work.stat(receiptName(id)), "the discovery cycle");
    const receipt = parseStored(cycleReceipt, await readJson(work, name), "the cycle's receipt");
    if (receipt.failure) throw new Error(receipt.failure);
    for (const failed of receipt.errors) note(`${failed.id}: ${failed.error}`);

    const [listed, driven] = [new Set(receipt.listed), new Set(receipt.driven)];
    await waitFor(
      async () => !(await state.list({ pending: true })).some((found) => driven.has(found.id) && isAtWork(found)),
      counted(driven.size, "dataset"),
    );
    const datasets = (await state.list({ from, to })).filter((found) => listed.has(found.id) || driven.has(found.id));
    const changed = datasets.filter((found) => driven.has(found.id));
    const held = changed.some(isHeldBack);
    return { datasets, changed, exitCode: receipt.errors.length > 0 ? EXIT.error : held ? EXIT.dataFailed : EXIT.ok };
  });
}
