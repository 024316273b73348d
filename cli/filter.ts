import { UsageError } from "../shared/base/errors.js";
import { flagsText } from "../shared/base/wording.js";
import type { Platform } from "../shared/lifecycle/ports.js";
import { type DatasetState, STATES, type State } from "../shared/lifecycle/state.js";
import type { FilterOptions } from "./options.js";

export interface StateFilterOptions extends FilterOptions {
  state?: string[];
}

function stateNamed(name: string): State {
  const state = STATES.find((known) => known === name);
  if (!state) throw new UsageError(`unknown state "${name}": the states are ${STATES.join(", ")}`);
  return state;
}

/** A feed with no venue can have datasets too, so a name is unknown only if neither knows it. */
async function feedNamed({ state }: Platform, name: string): Promise<string> {
  if ([...(await state.summaries()).keys()].some((id) => id.startsWith(`${name}/`))) return name;
  const { requireVenue, VENUES } = await import("../shared/venues/index.js");
  return requireVenue(VENUES, name).feed;
}

export function requireRange({ from, to }: FilterOptions): void {
  if (from && to && from > to) throw new UsageError(`--from ${from} is after --to ${to}`);
}

export async function listFiltered(platform: Platform, options: StateFilterOptions): Promise<DatasetState[]> {
  requireRange(options);
  const states = options.state?.map(stateNamed);
  const feed = options.feed === undefined ? undefined : await feedNamed(platform, options.feed);
  return platform.state.list({ states, feed, from: options.from, to: options.to });
}

/** The filters as they were given. Empty if there are none. */
export const filterText = ({ state, feed, from, to }: StateFilterOptions): string =>
  flagsText({ state: state?.join(","), feed, from, to }).trim();

export const isFiltered = ({ state, feed, from, to }: StateFilterOptions): boolean =>
  [state, feed, from, to].some((value) => value !== undefined);
