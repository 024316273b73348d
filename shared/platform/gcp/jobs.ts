import { messageOf } from "../../base/errors.js";
import type { Stage } from "../../lifecycle/messages.js";
import type { Jobs } from "../../lifecycle/ports.js";
import { retrying } from "./requests.js";
import { callApi } from "./rest.js";
import type { DeploymentSettings } from "./settings.js";

const CLOUD_RUN = { host: "run.googleapis.com", standIn: "CLOUD_RUN_EMULATOR_HOST" };

export const jobName = ({ name }: DeploymentSettings, stage: Stage): string => `${name}-${stage}-job`;

/** Each stage has a Cloud Run job under its own account. A start that is sent twice has one ticket, and so one worker. */
export const cloudRunJobs = (settings: DeploymentSettings): Jobs => ({
  async start(stage, message, ticket) {
    const name = jobName(settings, stage);
    const env = [{ name: "TICKGATE_HANDOVER", value: JSON.stringify({ stage, message, ticket }) }];
    const path = `v2/projects/${settings.project}/locations/${settings.jobRegion}/jobs/${name}:run`;
    await retrying(() => callApi(CLOUD_RUN, path, { overrides: { containerOverrides: [{ env }] } })).catch(
      (error: unknown) => {
        throw new Error(`cannot start the job ${name}: ${messageOf(error)}`, { cause: error });
      },
    );
  },
});
