import { cpSync } from "node:fs";
import { join } from "node:path";
import { runCycle } from "../../functions/embedded.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { FileMetrics } from "../../shared/platform/local/metrics.js";
import { lockWorkspace } from "../../shared/platform/local/workspace.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import { NOW } from "./dataset.js";
import { tempFolder } from "./folder.js";
import { configOf } from "./judge.js";

/** What `tickgate run` does with a raw root, in this process. An operating error is thrown. */
export async function runInProcess(
  root: string,
  options: { workspace?: string; config?: object; now?: string } = {},
): Promise<{ workspace: string; canonical: string; datasets: DatasetState[] }> {
  const { workspace = tempFolder(), now = NOW } = options;
  const config = await configOf(options.config);
  const platform = await lockWorkspace(workspace, await FileMetrics.open(config.uptimeFile));
  try {
    const context = { platform, config, workers: new Workers(0), now: () => new Date(now) };
    const { failures } = await runCycle(context, { root });
    if (failures.length > 0) throw failures[0].error;
    return { workspace, canonical: join(workspace, "canonical"), datasets: await platform.state.list({}) };
  } finally {
    platform.close();
  }
}

/** Runs on a copy of canonical storage, with no state and no reports. */
export function rebuilt({ root, canonical }: { root: string; canonical: string }) {
  const workspace = tempFolder();
  cpSync(canonical, join(workspace, "canonical"), { recursive: true });
  return runInProcess(root, { workspace });
}
