import type { Venue } from "../../../shared/model/venue.js";
import type { MarketEvent } from "../../../shared/sample/events.js";
import type { SampleLine } from "../../../test/sample/day.js";
import { type Fault, inARow, inEvents, inLines, scattered, struck, toTheEnd, upstream } from "../fault.js";
import { anyEvent, anyLine, dataLines, deltaLines, ofOneInstrument, quoteLines, tradeLines } from "./targets.js";

const lost = () => (): never[] => [];
const twice = () => (line: SampleLine) => [line, { ...line, latency: (line.latency ?? 0) + 5 }];

const writtenLate: Fault["inject"] = ({ lines }, dose) => {
  const late = new Set(struck(lines.filter(dataLines), scattered, dose));
  const placed = lines.map((line, at) => ({ line, place: late.has(line) ? at + 20.5 : at }));
  return { lines: placed.sort((a, b) => a.place - b.place).map(({ line }) => line) };
};

/** Holes in the exchange's numbers can then pass for control frames. */
const tradesAndControlLost: Fault["inject"] = (day, dose) => {
  const lines = day.lines.filter(({ event }) => event?.kind !== "aside");
  return upstream(tradeLines, scattered, lost)({ ...day, lines }, dose);
};

const isNumbered = ({ messages }: Venue, table: string): boolean =>
  messages.some((message) => message.table === table && message.sequence);

const tradesUncounted: Fault["unseen"] = (venue) =>
  isNumbered(venue, "trades") || venue.traits.tickerVolumeSumsTrades
    ? undefined
    : "its trades have no numbers, and no message states their sum";

const updatesUncounted: Fault["unseen"] = (venue) =>
  isNumbered(venue, "book") || venue.messages.some(({ table, recurs }) => table === "book" && !recurs)
    ? undefined
    : "each message is a whole book, and none has a number";

/** Messages that are lost, repeated or out of order. */
export const DELIVERY_FAULTS: Fault[] = [
  { name: "Lines lost by the recorder", of: "lines", inject: inLines(dataLines, scattered, lost) },
  {
    name: "Book updates lost before the recorder",
    of: "updates",
    inject: upstream(deltaLines, scattered, lost),
    unseen: updatesUncounted,
  },
  {
    name: "Trades lost before the recorder",
    of: "trades",
    inject: upstream(tradeLines, scattered, lost),
    unseen: tradesUncounted,
  },
  {
    name: "Trades lost, and no control frame archived",
    of: "trades",
    inject: tradesAndControlLost,
    unseen: tradesUncounted,
  },
  { name: "An outage", of: "lines, in a row", inject: upstream(anyLine, inARow, lost) },
  { name: "The recording stops early", of: "lines, to the day's end", inject: upstream(anyLine, toTheEnd, lost) },
  { name: "The trade channel dies", of: "trades, to the day's end", inject: upstream(tradeLines, toTheEnd, lost) },
  { name: "The quote channel dies", of: "quotes, to the day's end", inject: upstream(quoteLines, toTheEnd, lost) },
  { name: "The book channel dies", of: "updates, to the day's end", inject: upstream(deltaLines, toTheEnd, lost) },
  {
    name: "One instrument of fifty falls silent",
    of: "its events, to the day's end",
    inject: inEvents(ofOneInstrument(anyEvent), toTheEnd, lost),
  },
  {
    name: "48 instruments of fifty fall silent",
    of: "their events, to the day's end",
    inject: inEvents((event): event is MarketEvent => event.listing.index > 1, toTheEnd, lost),
  },
  { name: "Lines redelivered", of: "lines", inject: inLines(dataLines, scattered, twice) },
  { name: "Two connectors at once", of: "lines, in a row", inject: upstream(dataLines, inARow, twice) },
  { name: "Lines written twenty places late", of: "lines", inject: writtenLate },
];
