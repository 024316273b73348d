import type { Aside, Change, Connect, Quote, Snapshot, Trade } from "./events.js";
import type { Random } from "./random.js";

export interface Frame {
  type: string;
  text: string;
}

export interface Style {
  /** With the venue's quirks. Without them, a book's every change is stated and every frame is data. */
  realistic: boolean;
  /** The venue's earlier wire format, where it had one. */
  older: boolean;
  newer: boolean;
  depth: number;
}

/** How one venue says what happens in a market. */
export interface Dialect {
  connect(event: Connect): Frame[];
  aside(event: Aside): Frame[];
  snapshot(event: Snapshot): Frame[];
  change(event: Change): Frame[];
  quote(event: Quote): Frame[];
  trade(event: Trade): Frame[];
}

export interface SampleVenue {
  /** Prices are dollars from 0 to 1. */
  predictionMarket?: boolean;
  /** When it states a quote: whenever a best level changes, at most once a second, or after each trade. */
  quotes: "each change" | "each second" | "each trade";
  shards?: number;
  /** How many trades a new subscriber is sent. */
  replays?: number;
  /** A fill sends the whole book, ahead of its trade. */
  fillSendsBook?: boolean;
  /** Nothing that a subscriber misses is made good, so a connection is replaced before it is closed. */
  noSnapshots?: boolean;
  dialect(style: Style, random: Random): Dialect;
}
