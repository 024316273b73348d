import { SECOND } from "../../base/time.js";
import {
  constant,
  decimalString,
  doubleString,
  type Field,
  levels,
  millis,
  name,
  optional,
  required,
  word,
} from "../../model/fields.js";
import { ASK, BID, BUY, SELL, SET } from "../../model/tables.js";
import { control, data, emptyAt, type Venue } from "../../model/venue.js";
import { recorder } from "./recorder.js";

const COMMON = {
  instrument: required(name("asset_id"), name("/asset_id")),
  market: required(name("/market")),
  ts_event: optional(millis("/timestamp")),
};

const side = (...keys: string[]): Field =>
  optional(...keys.map((key) => levels(key, [decimalString("price")], [decimalString("size")])));

const book = data("book", "book", {
  fields: { ...COMMON, bids: side("bids", "buys"), asks: side("asks", "sells"), is_snapshot: constant(true) },
  unused: ["event_type", "hash", "tick_size", "last_trade_price", "min_order_size", "neg_risk"],
  needsOneOf: ["bids", "asks"],
  recurs: true,
});

const trade = data("last_trade_price", "trades", {
  fields: {
    ...COMMON,
    price: required(decimalString("price")),
    size: required(decimalString("size")),
    side: optional(word("side", { BUY, SELL })),
    fee_rate_bps: optional(decimalString("fee_rate_bps")),
    is_snapshot: constant(false),
  },
  // One transaction can hold several trades, so its hash is no trade id.
  unused: ["event_type", "transaction_hash"],
});

// In 2025 `changes` lay under one asset_id. Since 2026 each of `price_changes` has its own, and states the best prices.
const priceChange = data("price_change", "book", {
  elements: ["price_changes", "changes"],
  fields: {
    ...COMMON,
    action: constant(SET),
    side: required(word("side", { BUY: BID, SELL: ASK })),
    price: required(decimalString("price")),
    size: required(decimalString("size")),
    best_bid: optional(decimalString("best_bid")),
    best_ask: optional(decimalString("best_ask")),
    is_snapshot: constant(false),
  },
  unused: ["/event_type", "/hash", "hash"],
  adjust(row) {
    emptyAt(0, row.best_bid);
    emptyAt(1, row.best_ask);
  },
});

const bestBidAsk = data("best_bid_ask", "quotes", {
  fields: {
    ...COMMON,
    bid_price: optional(decimalString("best_bid")),
    ask_price: optional(decimalString("best_ask")),
    spread: optional(doubleString("spread")),
  },
  unused: ["event_type"],
  needsOneOf: ["bid_price", "ask_price"],
  adjust(quote) {
    emptyAt(0, quote.bid_price);
    emptyAt(1, quote.ask_price);
  },
});

export const polymarket: Venue = {
  feed: "polymarket",
  gaugeCategory: "clob",
  traits: { predictionMarket: true, book: { fillGrace: SECOND } },
  messages: [
    ...[book, trade, priceChange, bestBidAsk],
    ...["new_market", "market_resolved", "tick_size_change", "pong", "empty_list"].map((type) => control(type)),
  ],
  recorder,
  typeKeys: ["event_type"],
  identify(frame) {
    if (frame.has("event_type")) return frame.word("event_type");
    // The first book after subscribing can come without its type.
    return ["bids", "asks", "buys", "sells"].some((key) => frame.has(key)) ? book.type : undefined;
  },
  bareLines: { PONG: "pong", "[]": "empty_list" },
};
