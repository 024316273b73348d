import { type Plan as PlainPlan, type PlanOptions, planOf as plainPlanOf } from "../../shared/sample/plan.js";
import { SAMPLE_VENUES, type SampleFeed } from "./dialects.js";

export { DAY_MS } from "../../shared/sample/plan.js";

/** All but `books` are for a realistic day. */
interface Quirks {
  /** Markets close on the hour, with no notice, and most give way to new ones. */
  expiring: boolean;
  /** False records quotes and trades alone. */
  books: boolean;
  /** The connection is older than the day, so no snapshot comes before a reconnect. */
  midStream: boolean;
}

export type DayOptions = PlanOptions & Partial<Quirks> & { feed: SampleFeed };
export type Plan = PlainPlan & Quirks & { feed: SampleFeed };

export function planOf(options: DayOptions): Plan {
  const { feed, expiring = false, books = true, midStream = false } = options;
  return { ...plainPlanOf(SAMPLE_VENUES[feed], options), feed, expiring, books, midStream };
}
