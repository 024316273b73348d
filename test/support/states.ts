import type { DatasetState } from "../../shared/lifecycle/state.js";
import { Change } from "../../shared/lifecycle/transitions.js";
import { identityOf } from "../../shared/model/identity.js";

/** The first version of a dataset, with any fields. */
export function stateOf(id: string, fields: Partial<DatasetState> = {}): DatasetState {
  const [feed, stream, date] = id.split("/");
  return { ...Change.register(identityOf(feed, stream, date), "test", new Date(0), "found").next, ...fields };
}
