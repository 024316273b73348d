import { DAY, toDate, toMicros } from "../base/time.js";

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

export const streamOf = (id: string): string => id.slice(0, id.lastIndexOf("/"));
export const dateOf = (id: string): string => id.slice(id.lastIndexOf("/") + 1);

/** The id of the stream's day that is so many days later. */
export const dayAfter = (id: string, days = 1): string =>
  `${streamOf(id)}/${toDate(toMicros(dateOf(id)) + days * DAY)}`;
