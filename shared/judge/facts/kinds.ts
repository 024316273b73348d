import { grown } from "../../base/bytes.js";
import type { InstrumentTraits } from "../../model/venue.js";
import { traitsOf } from "../../model/venue.js";
import type { Context } from "./context.js";

const TRAITS = ["predictionMarket", "option", "inverse", "mergedBook"] as const;

/** Every combination of the traits. */
const KINDS = Array.from({ length: 2 ** TRAITS.length }, (_, bits) =>
  Object.fromEntries(TRAITS.map((trait, bit) => [trait, (bits >> bit) % 2 === 1])),
) as Required<InstrumentTraits>[];

/** What each instrument is. One venue can list several kinds, so ask here and not of the venue. */
export class Kinds {
  /** For each instrument, its place in `KINDS`, or -1. An object for each would be a cache miss in every row. */
  private known = new Int32Array(0);

  constructor(private readonly context: Pick<Context, "venue" | "names">) {}

  of(id: number): Required<InstrumentTraits> {
    return KINDS[id < this.known.length && this.known[id] >= 0 ? this.known[id] : this.find(id)];
  }

  /** Whether most of these instruments are a prediction market's contracts. With none, the venue says. */
  areContracts(ids: readonly number[]): boolean {
    if (ids.length === 0) return this.context.venue.traits.predictionMarket === true;
    return 2 * ids.filter((id) => this.of(id).predictionMarket).length > ids.length;
  }

  private find(id: number): number {
    const traits = traitsOf(this.context.venue.traits, this.context.names.text(id));
    const kind = KINDS.findIndex((one) => TRAITS.every((trait) => one[trait] === Boolean(traits[trait])));
    this.known = grown(this.known, id + 1, -1);
    this.known[id] = kind;
    return kind;
  }
}
