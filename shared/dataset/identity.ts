import { isDate } from "../time.js";
import { feedName } from "../venues/index.js";
import type { Venue } from "../venues/venue.js";

/** One feed, stream and UTC date. */
export interface Identity {
  id: string;
  feed: string;
  stream: string;
  date: string;
}

export const identityOf = (feed: string, stream: string, date: string): Identity => ({
  id: `${feed}/${stream}/${date}`,
  feed,
  stream,
  date,
});

/** The dataset that a folder holds, if its path or URL ends in `{feed}/{stream}/{date}`. */
export function identifyFolder(location: string, venues: readonly Venue[]): Identity | undefined {
  const [feed, stream, date = ""] = location.split("/").slice(-3);
  return feed && stream && isDate(date) ? identityOf(feedName(venues, feed), stream, date) : undefined;
}

export const streamOf = (id: string): string => id.slice(0, id.lastIndexOf("/"));
export const dateOf = (id: string): string => id.slice(id.lastIndexOf("/") + 1);
