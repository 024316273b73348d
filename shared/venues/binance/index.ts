import { SECOND } from "../../base/time.js";
import * as f from "../../model/fields.js";
import { data, other, type Venue } from "../../model/venue.js";
import {
  aggTrade,
  body,
  bookTicker,
  CONTROL,
  depthSnapshot,
  ENVELOPE,
  eventOf,
  has,
  instrument,
  isReply,
  PARTIAL_DEPTHS,
  STATISTICS,
  side,
  TRADE,
  time,
  typeByStream,
  wholeBook,
} from "./common.js";
import { recorder } from "./recorder.js";

const trade = data("trade", "trades", {
  body,
  fields: { ...TRADE, exchange_seq: f.optional(f.counter("t")) },
  // Older trades name their two orders in `b` and `a`.
  unused: [...ENVELOPE, "M", "b", "a"],
  sequence: "instrument",
});

// Block trades have ids of their own.
const blockTrade = data("blockTrade", "trades", {
  body,
  fields: { ...TRADE, series: f.constant(2), trade_type: f.required(f.label("e", { blockTrade: "block" })) },
  unused: ENVELOPE,
});

const depthUpdate = data("depthUpdate", "book", {
  body,
  fields: {
    instrument,
    ts_event: f.required(time("E")),
    bids: side("b"),
    asks: side("a"),
    first_seq: f.required(f.integer("U")),
    exchange_seq: f.required(f.integer("u")),
    is_snapshot: f.constant(false),
  },
  unused: ENVELOPE,
  sequence: "instrument",
});

const symbolOfStream = f.required(f.part("/stream", (stream) => stream.split("@")[0].toUpperCase()));

export const binance: Venue = {
  feed: "binance",
  traits: { offBookTrades: ["block"], book: { joinsById: true, gathersFor: SECOND } },
  messages: [
    ...[trade, bookTicker, depthUpdate, aggTrade, blockTrade, depthSnapshot],
    ...PARTIAL_DEPTHS.map((depth) => wholeBook(`depth${depth}`, symbolOfStream, depth)),
    ...STATISTICS,
    ...["1hTicker", "4hTicker", "1dTicker", "avgPrice", "referencePrice"].map((type) => other(type)),
    ...CONTROL,
  ],
  recorder,
  typeKeys: ["e"],
  identify(frame) {
    if (isReply(frame)) return "reply";
    if (has(frame, "e")) return eventOf(frame);
    return has(frame, "u") && has(frame, "s") ? bookTicker.type : typeByStream(frame);
  },
  refuses(frame) {
    if (has(frame, "pu") || has(frame, "X") || ["bookTicker", "markPriceUpdate"].includes(eventOf(frame) ?? ""))
      return "these are frames of Binance's futures, and the feed binance reads spot. Use the feed binance-futures";
  },
};
