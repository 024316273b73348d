import { STAGE_CODE } from "../functions/stages.js";
import { messageOf } from "../shared/base/errors.js";
import { loadConfig } from "../shared/judge/config/config.js";
import type { Context } from "../shared/lifecycle/context.js";
import type { StageMessage, Topic } from "../shared/lifecycle/messages.js";
import type { Bus } from "../shared/lifecycle/ports.js";
import type { Delivery } from "../shared/platform/local/queue.js";
import { viewWorkspace } from "../shared/platform/local/workspace.js";
import { Workers } from "../shared/platform/threads/workers.js";
import { openUptimeSource } from "../shared/platform/uptime.js";
import type { WorkspaceOptions } from "./options.js";

/** The entry point of a thread that runs whole stages. The process that started it holds the workspace's lock. */

export interface StageOrder {
  delivery: Delivery;
  options: Pick<WorkspaceOptions, "workspace" | "config" | "source" | "now">;
}

export interface StageAnswer {
  published: { topic: Topic; message: StageMessage }[];
  error?: string;
}

let opened: Promise<Context> | undefined;

async function open(options: StageOrder["options"]): Promise<Context> {
  const config = (await loadConfig(options.config)).withSource(options.source);
  const platform = { ...viewWorkspace(options.workspace, await openUptimeSource(config.uptimeFile)), exclusive: true };
  return { platform, config, workers: new Workers(0), now: () => options.now ?? new Date() };
}

export default async function stageThread({ delivery, options }: StageOrder): Promise<StageAnswer> {
  const published: StageAnswer["published"] = [];
  const bus: Bus = { publish: async (topic, message) => void published.push({ topic, message }) };
  try {
    opened ??= open(options);
    const context = await opened;
    await STAGE_CODE[delivery.stage]({ ...context, platform: { ...context.platform, bus } }, delivery.message);
    return { published };
  } catch (error) {
    return { published, error: messageOf(error) };
  }
}
