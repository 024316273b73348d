import type { EmbeddedContext } from "../functions/embedded.js";
import { UsageError } from "../shared/base/errors.js";
import { type Config, loadConfig } from "../shared/judge/config/config.js";
import type { Context } from "../shared/lifecycle/context.js";
import type { Platform } from "../shared/lifecycle/ports.js";
import { lockWorkspace } from "../shared/platform/local/workspace.js";
import { openUptimeSource } from "../shared/platform/uptime.js";
import { isDeployed, type WorkspaceOptions } from "./options.js";
import { openProgress } from "./progress.js";
import { StagePool } from "./stage-pool.js";
import { note } from "./terminal.js";
import { workers } from "./threads.js";
import { viewing } from "./view.js";

/** Runs `work` as the only process at work in the workspace. `prepare` may refuse before anything is made. */
export async function inWorkspace<T>(
  options: WorkspaceOptions,
  work: (context: EmbeddedContext) => Promise<T>,
  prepare: (config: EmbeddedContext["config"]) => Promise<void> = async () => {},
): Promise<T> {
  if (isDeployed(options)) throw new UsageError("this command works in a workspace only: leave out --project");
  const config = (await loadConfig(options.config)).withSource(options.source);
  await prepare(config);
  const metrics = await openUptimeSource(config.uptimeFile);
  const platform = await lockWorkspace(options.workspace, metrics, () =>
    note(`waiting for another run in ${options.workspace} to end`),
  );
  const stageThreads = new StagePool(options, Math.max(0, workers.threads - 1));
  return inContext(options, config, platform, (context) => work({ ...context, stageThreads })).finally(async () => {
    await stageThreads.close();
    platform.close();
  });
}

/** Runs `look` with all that judging needs, on the workspace or the deployment as it stands. It takes no lock. */
export async function inspecting<T>(options: WorkspaceOptions, look: (context: Context) => Promise<T>): Promise<T> {
  const config = (await loadConfig(options.config)).withSource(options.source);
  if (isDeployed(options)) {
    return (await import("./deployed.js")).onDeployment(options, async (deployment) => {
      const metrics = { ...(await deployment.gauge()), record: async () => {} };
      return inContext(options, config, { ...deployment.platform(), metrics }, look);
    });
  }
  const metrics = await openUptimeSource(config.uptimeFile);
  return viewing(options, (platform) => inContext(options, config, { ...platform, metrics }, look));
}

async function inContext<P extends Platform, T>(
  options: WorkspaceOptions,
  config: Config,
  platform: P,
  work: (context: Context & { platform: P }) => Promise<T>,
): Promise<T> {
  const bar = await openProgress();
  try {
    return await work({
      platform,
      config,
      workers,
      now: () => options.now ?? new Date(),
      progress: (id, stage, done, total) => bar.update(`${stage} ${id}`, done, total),
    });
  } finally {
    bar.stop();
    await workers.close();
  }
}
