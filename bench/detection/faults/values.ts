import type { Level, Listing, MarketEvent, Print, Quote, Sides, Trade } from "../../../shared/sample/events.js";
import { SAMPLE_VENUES } from "../../../test/sample/dialects.js";
import type { HealthyDay } from "../chain.js";
import { linesOf } from "../chain.js";
import { type Fault, inARow, inEvents, scattered, struck, toTheEnd } from "../fault.js";
import { anyEvent, changes, ofOneInstrument, quotes, trades, twoSidedQuotes } from "./targets.js";

const DOLLAR = 10_000;

const isPrediction = ({ options }: HealthyDay): boolean => SAMPLE_VENUES[options.feed].predictionMarket === true;

const printed =
  (edit: (print: Print) => Partial<Print>) =>
  (trade: Trade): Trade => ({ ...trade, prints: trade.prints.map((print) => ({ ...print, ...edit(print) })) });

/** Wrong by this share of the price. A contract's is wrong by this share of a dollar, and stays a possible price. */
const offBy = (share: number) => (day: HealthyDay) =>
  printed(({ price }) => ({
    price: Math.round(isPrediction(day) ? price + (price < DOLLAR / 2 ? 1 : -1) * share * DOLLAR : price * (1 + share)),
  }));

function rescaled(event: MarketEvent, factor: number): MarketEvent {
  const scaled = <L extends Level>(level: L): L => ({ ...level, price: factor * level.price });
  if (event.kind === "quote") {
    return {
      ...event,
      bid: event.bid && scaled(event.bid),
      ask: event.ask && scaled(event.ask),
      last: factor * event.last,
    };
  }
  if (event.kind === "trade" || event.kind === "replay") return { ...event, prints: event.prints.map(scaled) };
  if (event.kind !== "change" && event.kind !== "snapshot") return event;
  const sides = { bids: event.bids.map(scaled), asks: event.asks.map(scaled) };
  if (event.kind === "snapshot") return { ...event, ...sides };
  const levels = event.levels.map(({ bestBid, bestAsk, ...level }) => ({
    ...scaled(level),
    bestBid: bestBid && factor * bestBid,
    bestAsk: bestAsk && factor * bestAsk,
  }));
  return { ...event, ...sides, levels };
}

/** Each instrument's first quote comes again and again, under new times. */
function frozen(): (quote: Quote) => Quote {
  const first = new Map<number, Quote>();
  return (quote) => {
    const { bid, ask, last, volume } = first.get(quote.listing.index) ?? quote;
    if (!first.has(quote.listing.index)) first.set(quote.listing.index, quote);
    return { ...quote, bid, ask, last, volume };
  };
}

function asNeighbour({ events }: HealthyDay): (quote: Quote) => Quote {
  const listings = new Map(events.map(({ listing }) => [listing.index, listing]));
  return (quote) => {
    const neighbour = listings.get(quote.listing.index ^ 1) ?? quote.listing;
    return { ...quote, listing: { ...neighbour, places: quote.listing.places } };
  };
}

function stub(day: HealthyDay): (quote: Quote) => Quote {
  return (quote) => {
    const high = isPrediction(day) ? DOLLAR - 10 : 2 * (quote.ask?.price ?? 0);
    return { ...quote, bid: { price: 10, lots: 1 }, ask: { price: high, lots: 1 } };
  };
}

/** An instrument's book is left with its worst level on each side, and changes no more. */
const hollowed: Fault["inject"] = (day, dose) => {
  const listings = struck([...new Set(day.events.map(({ listing }) => listing))], scattered, dose);
  const hollow = new Map<Listing, Sides>();
  const events = day.events.flatMap((event): MarketEvent[] => {
    const { listing, ms } = event;
    if ((event.kind !== "change" && event.kind !== "snapshot") || !listings.includes(listing)) return [event];
    if (event.kind === "change" && hollow.has(listing)) return [];
    const sides = hollow.get(listing) ?? { bids: event.bids.slice(-1), asks: event.asks.slice(-1) };
    hollow.set(listing, sides);
    return [{ changed: ms, ...event, ...sides, kind: "snapshot" }];
  });
  return { lines: linesOf(day, events) };
};

/** Well-formed messages that say something untrue. */
export const VALUE_FAULTS: Fault[] = [
  {
    name: "Trade prices at ten times their scale",
    of: "trades, in a row",
    inject: inEvents(trades, inARow, () => printed(({ price }) => ({ price: 10 * price }))),
  },
  {
    name: "Every price at ten times its scale",
    of: "events, to the day's end",
    inject: inEvents(anyEvent, toTheEnd, () => (event) => rescaled(event, 10)),
  },
  {
    name: "Every price at four times its scale",
    of: "events, in a row",
    inject: inEvents(anyEvent, inARow, () => (event) => rescaled(event, 4)),
  },
  { name: "Stray prints, 30% or 30 cents off", of: "trades", inject: inEvents(trades, scattered, offBy(0.3)) },
  { name: "Trades 8% or 8 cents off", of: "trades", inject: inEvents(trades, scattered, offBy(0.08)) },
  {
    name: "One instrument of fifty trades 15% or 15 cents off",
    of: "its trades, in a row",
    inject: inEvents(ofOneInstrument(trades), inARow, offBy(0.15)),
  },
  {
    name: "Trades of a negative size",
    of: "trades",
    inject: inEvents(trades, scattered, () => printed(({ lots }) => ({ lots: -lots }))),
  },
  {
    name: "Trade sizes at a hundred times their scale",
    of: "trades, to the day's end",
    inject: inEvents(trades, toTheEnd, () => printed(({ lots }) => ({ lots: 100 * lots }))),
  },
  {
    name: "The maker's side given as the taker's",
    of: "trades, to the day's end",
    inject: inEvents(trades, toTheEnd, () => printed(({ buys }) => ({ buys: !buys }))),
  },
  {
    name: "Bid and ask swapped",
    of: "quotes",
    inject: inEvents(twoSidedQuotes, scattered, () => (quote) => ({ ...quote, bid: quote.ask, ask: quote.bid })),
  },
  {
    name: "A negative volume or open interest",
    of: "quotes",
    inject: inEvents(quotes, scattered, () => (quote) => ({ ...quote, volume: -1 - quote.volume })),
  },
  { name: "Books far wider than their tickers", of: "instruments", inject: hollowed },
  { name: "Stub quotes at the ends of the range", of: "quotes", inject: inEvents(twoSidedQuotes, scattered, stub) },
  { name: "Quotes under another instrument's name", of: "quotes", inject: inEvents(quotes, scattered, asNeighbour) },
  { name: "A frozen ticker", of: "quotes, in a row", inject: inEvents(quotes, inARow, frozen) },
  {
    name: "A frozen ticker, with no books",
    of: "quotes, in a row",
    books: false,
    inject: inEvents(quotes, inARow, frozen),
  },
  {
    name: "One instrument's ticker frozen",
    of: "its quotes, in a row",
    inject: inEvents(ofOneInstrument(quotes), inARow, frozen),
  },
  {
    name: "Book updates on the wrong side",
    of: "updates",
    inject: inEvents(changes, scattered, () => (change) => ({
      ...change,
      levels: change.levels.map((level) => ({ ...level, isBid: !level.isBid })),
    })),
  },
  {
    name: "Cancelled levels left in the book",
    of: "updates",
    inject: inEvents(changes, scattered, () => (change) => ({
      ...change,
      levels: change.levels.map((level) => ({ ...level, lots: level.lots || 1 })),
    })),
  },
];
