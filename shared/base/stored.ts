import type { z } from "zod";
import { messageOf, TickgateError } from "./errors.js";

/** The first thing wrong with a document, in one line that names its place. */
export function firstIssue({ issues: [issue] }: z.ZodError): string {
  if (issue.code === "unrecognized_keys") return `unknown key "${[...issue.path, issue.keys[0]].join(".")}"`;
  return issue.path.length ? `${issue.path.join(".")}: ${issue.message}` : issue.message;
}

/** The document in a text that tickgate stored earlier. */
export function storedJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new TickgateError("stored_format", `${what} is damaged (${messageOf(error)})`);
  }
}

/** Checks a document that tickgate stored earlier. */
export function parseStored<T>(schema: z.ZodType<T>, document: unknown, what: string): T {
  const parsed = schema.safeParse(document);
  if (parsed.success) return parsed.data;
  throw new TickgateError(
    "stored_format",
    `${what} is damaged, or was written by a newer tickgate (${firstIssue(parsed.error)})`,
  );
}
