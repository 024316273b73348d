import { z } from "zod";

/** The config's `recorder`: the fields of a wrapper that cannot be told unasked. */
export const recorderSettings = z.strictObject({
  frame: z.string().min(1),
  received_at: z.string().min(1).optional(),
  sequence: z.string().min(1).optional(),
});
export type RecorderSettings = z.infer<typeof recorderSettings>;
