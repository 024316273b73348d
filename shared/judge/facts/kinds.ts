import type { InstrumentTraits } from "../../model/venue.js";
import { traitsOf } from "../../model/venue.js";
import type { Context } from "./context.js";

/** What each instrument is. One venue can list several kinds, so ask here and not of the venue. */
export class Kinds {
  private readonly known: (Required<InstrumentTraits> | undefined)[] = [];

  constructor(private readonly context: Pick<Context, "venue" | "names">) {}

  of(id: number): Required<InstrumentTraits> {
    return this.known[id] ?? this.find(id);
  }

  /** Whether most of these instruments are a prediction market's contracts. With none, the venue says. */
  areContracts(ids: readonly number[]): boolean {
    if (ids.length === 0) return this.context.venue.traits.predictionMarket === true;
    return 2 * ids.filter((id) => this.of(id).predictionMarket).length > ids.length;
  }

  private find(id: number): Required<InstrumentTraits> {
    const traits = traitsOf(this.context.venue.traits, this.context.names.text(id));
    const { predictionMarket = false, option = false, inverse = false, mergedBook = false } = traits;
    this.known[id] = { predictionMarket, option, inverse, mergedBook };
    return this.known[id];
  }
}
