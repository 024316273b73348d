import {
  constant,
  counter,
  decimalString,
  type Field,
  integer,
  levels,
  millis,
  name,
  optional,
  required,
  text,
  word,
} from "../../model/fields.js";
import { BUY, SELL } from "../../model/tables.js";
import { control, data, emptyAt, type Venue } from "../../model/venue.js";
import { recorder } from "./recorder.js";

const instrument = required(name("s"));

const trade = data("trade", "trades", {
  body: "data",
  fields: {
    instrument,
    // `T` is when the trade was made, and `E` when it was sent.
    ts_event: required(millis("T")),
    price: required(decimalString("p")),
    size: required(decimalString("q")),
    // `m` says that the buyer was the maker.
    side: required(word("m", { true: SELL, false: BUY })),
    trade_id: required(text("t")),
    exchange_seq: optional(counter("t")),
    is_snapshot: constant(false),
  },
  // Older trades name their two orders in `b` and `a`.
  unused: ["/stream", "e", "E", "M", "b", "a"],
  sequence: "instrument",
});

const bookTicker = data("bookTicker", "quotes", {
  body: "data",
  fields: {
    instrument,
    bid_price: required(decimalString("b")),
    bid_size: required(decimalString("B")),
    ask_price: required(decimalString("a")),
    ask_size: required(decimalString("A")),
  },
  // `u` is the book's update number, which skips whenever a deeper level changes.
  unused: ["/stream", "u"],
  adjust(quote) {
    if (quote.bid_size.value === 0) emptyAt(0, quote.bid_price, quote.bid_size);
    if (quote.ask_size.value === 0) emptyAt(0, quote.ask_price, quote.ask_size);
  },
});

const side = (key: string): Field => required(levels(key, [decimalString("0")], [decimalString("1")]));

// The socket sends no snapshot, so these are promoted but cannot be replayed.
const depthUpdate = data("depthUpdate", "book", {
  body: "data",
  fields: {
    instrument,
    ts_event: required(millis("E")),
    bids: side("b"),
    asks: side("a"),
    first_seq: required(integer("U")),
    exchange_seq: required(integer("u")),
    is_snapshot: constant(false),
  },
  unused: ["/stream", "e"],
  sequence: "instrument",
});

const reply = control("reply");

export const binance: Venue = {
  feed: "binance",
  traits: {},
  messages: [trade, bookTicker, depthUpdate, reply, control("serverShutdown")],
  recorder,
  typeKeys: ["e"],
  identify(frame) {
    if (frame.has("result") || frame.has("error") || frame.has("code")) return reply.type;
    if (frame.has("data.e")) return frame.word("data.e");
    // Only `stream` names a bookTicker, but it holds the symbol too: as a type key it would make a layout for each.
    return frame.has("data.u") && frame.has("data.s") ? bookTicker.type : undefined;
  },
  refuses(frame) {
    const has = (key: string): boolean => frame.has(key) || frame.has(`data.${key}`);
    if (has("pu") || (has("B") && has("T")))
      return "these are frames of Binance's futures, and the feed binance reads spot. Use the feed binance-futures";
  },
};
