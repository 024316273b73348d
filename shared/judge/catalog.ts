import { z } from "zod";
import { UsageError } from "../base/errors.js";
import { firstIssue } from "../base/stored.js";
import { RECORDERS } from "../input/recorders/index.js";
import type { Recorder } from "../model/recorder.js";
import type { Venue } from "../model/venue.js";
import { VENUES } from "../venues/index.js";
import type { Check } from "./checks/check.js";
import { CHECKS } from "./checks/index.js";
import { faultInVenue } from "./declarations.js";

/** The venues that can be read, and the checks that are run. */
export interface Catalog {
  venues: readonly Venue[];
  checks: readonly Check[];
  recorders: readonly Recorder[];
}

export const BUILT_IN: Catalog = { venues: VENUES, checks: CHECKS, recorders: RECORDERS };

/** A user's own checks, venues and recorders: what a module exports, or what code passes. */
export type Extension = Partial<Catalog>;

/** Names go into dataset ids, paths and metric labels. */
const plainName = z.string().regex(/^[a-z][a-z0-9_-]{0,63}$/, "takes lower-case letters, digits, - and _");

/** Enough to turn the slips of untyped code into a message. */
function faultIn(extension: Extension): string | undefined {
  const limit = z.object({ default: z.number(), unit: z.string(), about: z.string() });
  const check = z.object({
    name: plainName,
    level: z.enum(["structure", "market"]),
    about: z.string(),
    rule: z.string(),
    remedy: z.string(),
    limits: z.record(z.string(), limit),
    judge: z.function(),
  });
  const venue = z.object({
    feed: plainName,
    traits: z.object({}),
    messages: z.array(z.object({ type: z.string(), fields: z.object({}) })),
    typeKeys: z.array(z.string()),
    identify: z.function(),
  });
  const recorder = z.object({
    name: plainName,
    stamps: z.object({}),
    recognises: z.function(),
    unwrap: z.function().optional(),
  });
  const { error } = z
    .object({
      checks: z.array(check).optional(),
      venues: z.array(venue).optional(),
      recorders: z.array(recorder).optional(),
    })
    .safeParse(extension);
  return error && firstIssue(error);
}

const repeated = (names: readonly string[]): string | undefined => names.find((name, at) => names.indexOf(name) < at);

/** `origin` names the extension in errors. */
export function extend(catalog: Catalog, extension: Extension, origin: string): Catalog {
  const fault = faultIn(extension) ?? extension.venues?.map(faultInVenue).find(Boolean);
  if (fault) throw new UsageError(`${origin}: ${fault}`);
  const checks = [...catalog.checks, ...(extension.checks ?? [])];
  const venues = [...catalog.venues, ...(extension.venues ?? [])];
  const recorders = [...catalog.recorders, ...(extension.recorders ?? [])];
  const taken =
    repeated(recorders.map(({ name }) => name)) ??
    repeated(checks.map(({ name }) => name)) ??
    repeated(venues.flatMap(({ feed, aliases = [] }) => [feed, ...aliases]));
  if (taken) throw new UsageError(`${origin}: the name "${taken}" is already taken`);
  return { checks, venues, recorders };
}
