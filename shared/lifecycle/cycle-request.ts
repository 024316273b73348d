import { z } from "zod";
import { STAGING } from "../model/objects.js";
import { MESSAGE_VERSION } from "./messages.js";

/** What starts a discovery cycle on a deployment. The schedule sends the version alone. */
export const cycleRequest = z.object({
  version: z.literal(MESSAGE_VERSION),
  feed: z.string().optional(),
  from: z.iso.date().optional(),
  to: z.iso.date().optional(),
  /** The raw root that the sender has in mind. A deployment has one, and refuses any other. */
  root: z.string().optional(),
  /** Asks for a receipt under this id. */
  receipt: z.uuid().optional(),
});
export type CycleRequest = z.infer<typeof cycleRequest>;

/** What the cycle did, for the command that waits for it. */
export const cycleReceipt = z.object({
  version: z.literal(MESSAGE_VERSION),
  listed: z.array(z.string()),
  driven: z.array(z.string()),
  errors: z.array(z.object({ id: z.string(), error: z.string() })),
  /** Why there was no cycle. */
  failure: z.string().optional(),
});
export type CycleReceipt = z.infer<typeof cycleReceipt>;

/** In staging, where it expires. */
export const receiptName = (id: string): string => `${STAGING}/_cycles/${id}.json`;
