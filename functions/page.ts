import { messageOf } from "../shared/base/errors.js";
import { flagsText } from "../shared/base/wording.js";
import type { StageMessage } from "../shared/lifecycle/messages.js";
import { keepPage } from "../shared/report/keep-page.js";
import type { DeliveryContext } from "./delivery.js";

type Work = (context: DeliveryContext, message: StageMessage) => Promise<void>;

/** After a stage's work, keeps the dataset's page in the work bucket. A page that fails is logged, and no more. */
export const withPage =
  (work: Work): Work =>
  async (context, message) => {
    await work(context, message);
    if (context.isOutOfTime?.()) return;
    const { project, name } = context.instance.deployment.settings;
    await keepPage(context, message.id, flagsText({ project, deployment: name })).catch((error: unknown) =>
      context.log.warn({ event: "page_failed", dataset: message.id }, `its page was not written: ${messageOf(error)}`),
    );
  };
