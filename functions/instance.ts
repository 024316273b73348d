import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { UsageError } from "../shared/base/errors.js";
import { firstIssue } from "../shared/base/stored.js";
import { type Config, loadConfig } from "../shared/judge/config/config.js";
import { Deployment } from "../shared/platform/gcp/deployment.js";
import {
  BUNDLE_ROOT,
  BUNDLED_CONFIG,
  DEFAULT_DEPLOYMENT,
  deploymentSettings,
} from "../shared/platform/gcp/settings.js";
import { Workers } from "../shared/platform/threads/workers.js";

/** What one running function keeps from one delivery to the next. */
export interface Instance {
  deployment: Deployment;
  config: Config;
  workers: Workers;
  rawRoot: string;
  timeoutSeconds: number;
}

const environment = z.object({
  TICKGATE_PROJECT: z.string(),
  TICKGATE_DEPLOYMENT: z.string().default(DEFAULT_DEPLOYMENT),
  TICKGATE_RAW_ROOT: z.string().startsWith("gs://"),
  TICKGATE_TIMEOUT_SECONDS: z.coerce.number().positive().default(540),
  TICKGATE_CONFIG: z.string().optional(),
});

export async function openInstance(): Promise<Instance> {
  const { data: env, error } = environment.safeParse(process.env);
  if (error) throw new UsageError(`the function's environment is wrong: ${firstIssue(error)}`);
  const bundled = fileURLToPath(new URL(BUNDLED_CONFIG, BUNDLE_ROOT));
  const config = await loadConfig(env.TICKGATE_CONFIG || (existsSync(bundled) ? bundled : undefined));
  return {
    deployment: new Deployment(deploymentSettings(env.TICKGATE_PROJECT, env.TICKGATE_DEPLOYMENT)),
    config,
    workers: new Workers(),
    rawRoot: env.TICKGATE_RAW_ROOT,
    timeoutSeconds: env.TICKGATE_TIMEOUT_SECONDS,
  };
}
