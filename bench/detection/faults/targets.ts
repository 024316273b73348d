import type { Change, MarketEvent, Quote, Trade } from "../../../shared/sample/events.js";
import type { SampleLine } from "../../../test/sample/day.js";

export const anyEvent = (_event: MarketEvent): _event is MarketEvent => true;
export const trades = (event: MarketEvent): event is Trade => event.kind === "trade";
export const changes = (event: MarketEvent): event is Change => event.kind === "change";
export const quotes = (event: MarketEvent): event is Quote => event.kind === "quote";
export const twoSidedQuotes = (event: MarketEvent): event is Quote => quotes(event) && !!event.bid && !!event.ask;

/** The sixth busiest of fifty instruments, with about 3% of a day's events. */
const ONE_INSTRUMENT = 5;

export const ofOneInstrument =
  <E extends MarketEvent>(target: (event: MarketEvent) => event is E) =>
  (event: MarketEvent): event is E =>
    event.listing.index === ONE_INSTRUMENT && target(event);

const telling =
  (...kinds: MarketEvent["kind"][]) =>
  ({ event }: SampleLine): boolean =>
    event !== undefined && kinds.includes(event.kind);

export const anyLine = (): boolean => true;
export const tradeLines = telling("trade");
export const quoteLines = telling("quote");
export const deltaLines = telling("change");
export const dataLines = telling("trade", "quote", "change");
