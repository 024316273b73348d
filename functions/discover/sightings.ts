import { fingerprint, type Listing } from "../../shared/input/listing/listing.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import type { ObjectReader } from "../../shared/model/store.js";

/** What this cycle knows of one dataset's raw files. */
export interface Sighting {
  store: ObjectReader;
  listing: Listing;
  seen: Pick<DatasetState, "raw" | "listing" | "has_later_day">;
}

export function sight(store: ObjectReader, listings: ReadonlyMap<string, Listing>): Map<string, Sighting> {
  const streamOf = ({ identity }: Listing): string => `${identity.feed}/${identity.stream}`;
  const lastDays = new Map<string, string>();
  for (const listing of listings.values()) {
    const { date } = listing.identity;
    if (date > (lastDays.get(streamOf(listing)) ?? "")) lastDays.set(streamOf(listing), date);
  }
  return new Map(
    [...listings].map(([id, listing]) => {
      const seen = {
        raw: { root: store.location, folders: listing.folders },
        listing: fingerprint(store.location, listing.objects),
        has_later_day: listing.identity.date !== lastDays.get(streamOf(listing)),
      };
      return [id, { store, listing, seen }];
    }),
  );
}
