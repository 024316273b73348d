import { messageOf, UsageError } from "../../shared/base/errors.js";
import {
  type CycleReceipt,
  type CycleRequest,
  cycleRequest,
  receiptName,
} from "../../shared/lifecycle/cycle-request.js";
import { MESSAGE_VERSION } from "../../shared/lifecycle/messages.js";
import { jsonBytes } from "../../shared/model/objects.js";
import { requireVenue } from "../../shared/venues/index.js";
import { type DeliveryContext, handlerOf } from "../delivery.js";
import { discover } from "./discover.js";

/** One dataset's error is logged and left to the next cycle. */
async function cycle(context: DeliveryContext, { from, to, ...request }: CycleRequest): Promise<CycleReceipt> {
  const { platform, config, instance, log } = context;
  const { location: root } = await platform.raw(instance.rawRoot);
  if (request.root !== undefined && request.root !== root) {
    throw new UsageError(`this deployment reads ${root}, not ${request.root}`);
  }
  const feed = request.feed && requireVenue(config.catalog.venues, request.feed).feed;
  const { listed, driven, ...done } = await discover(context, { root, feed, from, to });
  const errors = done.errors.map(({ id, error }) => ({ id, error: messageOf(error) }));
  for (const { id, error } of errors) log.error({ event: "failed", dataset: id }, error);
  return { version: MESSAGE_VERSION, listed, driven, errors };
}

export const handler = handlerOf("discover", cycleRequest, async (context, request) => {
  const { work } = context.platform;
  const name = request.receipt && receiptName(request.receipt);
  if (name && (await work.stat(name))) return;
  const receipt = await cycle(context, request).catch((error: unknown): CycleReceipt => {
    if (!name && !(error instanceof UsageError)) throw error;
    const failure = messageOf(error);
    context.log.error({ event: "failed" }, failure);
    return { version: MESSAGE_VERSION, listed: [], driven: [], errors: [], failure };
  });
  if (name) await work.write(name, jsonBytes(receipt), null);
});
