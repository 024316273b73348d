import { z } from "zod";
import { STALL_MS } from "../shared/lifecycle/commit.js";
import { STAGES, stageMessage } from "../shared/lifecycle/messages.js";
import { probeRequest } from "../shared/lifecycle/probe.js";
import { handlerOf } from "./delivery.js";
import { withPage } from "./page.js";
import { STAGE_CODE } from "./stages.js";

/** The entry point of a Cloud Run job: one stage of one dataset, which a function has handed over. */

const handover = z.object({ stage: z.enum(STAGES), message: probeRequest.or(stageMessage), ticket: z.string() });

const { TICKGATE_HANDOVER, TICKGATE_RENEW_SECONDS } = process.env;
if (!TICKGATE_HANDOVER) {
  console.error("this job was given no dataset: a function starts it when a day is too long");
  process.exit(2);
}
const { stage, message, ticket } = handover.parse(JSON.parse(TICKGATE_HANDOVER));
const renewMs = Number(TICKGATE_RENEW_SECONDS) * 1000 || STALL_MS / 5;
const handler = handlerOf(stage, stageMessage, withPage(STAGE_CODE[stage]), { ticket, renewMs });
const data = Buffer.from(JSON.stringify(message)).toString("base64");

// The handler has logged its error, and discover asks for the work again. Threads and connections would keep it alive.
await handler({ id: ticket, data: { message: { data } } }).then(
  () => process.exit(0),
  () => process.exit(1),
);
