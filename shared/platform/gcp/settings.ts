import { UsageError } from "../../base/errors.js";
import type { Topic } from "../../lifecycle/messages.js";

/** Where a deployment's parts are. The Terraform module gives them these names. */
export interface DeploymentSettings {
  project: string;
  name: string;
  workBucket: string;
  canonicalBucket: string;
  database: string;
  /** The most datasets to have in the stages at once. */
  capacity: number;
  /** Where the stages' Cloud Run jobs are. Without it, no work is handed over. */
  jobRegion?: string;
}

export interface UptimeSettings {
  project: string;
  /** A Monitoring filter, in which `{feed}` and `{stream}` stand for quoted strings. */
  filter: string;
}

export const DEFAULT_DEPLOYMENT = "tickgate";

/** As many as a stage has instances by default, so that no push finds them all busy. */
export const DEFAULT_CAPACITY = 3;

/** The bundle that this code runs from. The functions' joined files lie as deep in it as this one. */
export const BUNDLE_ROOT = new URL("../../../../", import.meta.url);

/** Where the bundle keeps the config, from its root. */
export const BUNDLED_CONFIG = "deployed-config/tickgate.yaml";

export const DEFAULT_UPTIME_FILTER = [
  'metric.type="prometheus.googleapis.com/ssmd_connector_websocket_connected/gauge"',
  'resource.type="prometheus_target"',
  "metric.labels.feed={feed}",
].join(" AND ");

/** These go into the paths of requests. */
function named(what: string, text: string): string {
  if (/^[a-z0-9][a-z0-9.:-]*$/.test(text)) return text;
  throw new UsageError(`"${text}" is not ${what}: one has lower-case letters, digits and hyphens`);
}

export function deploymentSettings(project: string, name: string, env = process.env): DeploymentSettings {
  return {
    project: named("a Google Cloud project id", project),
    name: named("a deployment's name", name),
    workBucket: env.TICKGATE_WORK_BUCKET || `${project}-${name}-work`,
    canonicalBucket: env.TICKGATE_CANONICAL_BUCKET || `${project}-${name}-canonical`,
    database: env.TICKGATE_DATABASE || name,
    capacity: Number(env.TICKGATE_MAX_IN_FLIGHT) || DEFAULT_CAPACITY,
    jobRegion: env.TICKGATE_JOB_REGION ? named("a region", env.TICKGATE_JOB_REGION) : undefined,
  };
}

/** Undefined when no project is named as the source of the connection gauge. */
export function uptimeSettings(env = process.env): UptimeSettings | undefined {
  if (!env.TICKGATE_UPTIME_PROJECT) return undefined;
  return {
    project: named("a Google Cloud project id", env.TICKGATE_UPTIME_PROJECT),
    filter: env.TICKGATE_UPTIME_FILTER || DEFAULT_UPTIME_FILTER,
  };
}

export const topicName = ({ name }: DeploymentSettings, topic: Topic | "discover"): string => `${name}-${topic}`;
