import { UsageError } from "../shared/base/errors.js";
import type { Platform } from "../shared/lifecycle/ports.js";
import type { DatasetState } from "../shared/lifecycle/state.js";
import { FileMetrics } from "../shared/platform/local/metrics.js";
import { viewWorkspace } from "../shared/platform/local/workspace.js";
import { isDeployed, type WorkspaceOptions } from "./options.js";

/** Runs `look` on the workspace or the deployment as it stands, also while work is under way. */
export async function viewing<T>(options: WorkspaceOptions, look: (platform: Platform) => Promise<T>): Promise<T> {
  if (isDeployed(options)) {
    return (await import("./deployed.js")).onDeployment(options, (deployment) => look(deployment.platform()));
  }
  const workspace = viewWorkspace(options.workspace, await FileMetrics.open(undefined));
  try {
    return await look(workspace);
  } finally {
    workspace.close();
  }
}

export async function requireDataset(platform: Platform, id: string): Promise<DatasetState> {
  const state = await platform.state.get(id);
  if (!state) throw new UsageError(`there is no dataset ${id}: "tickgate status" lists them`);
  return state;
}
