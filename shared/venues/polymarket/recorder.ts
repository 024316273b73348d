import {
  type Column,
  decimalOrText,
  doubleOrText,
  levels,
  millis,
  name,
  nullable,
  type RecorderSchema,
  requiredFrom,
  word,
} from "../../model/converted.js";
import { decimalString } from "../../model/fields.js";
import { ASK, BID, BUY, SELL } from "../../model/tables.js";

// Numbers are text in version 1 and doubles in version 2.

const COMMON = { instrument: name("asset_id"), market: name("market"), ts_event: nullable(millis("timestamp_ms")) };

const side = (column: string): Column => levels(column, [decimalString("price")], [decimalString("size")]);

export const recorder: readonly RecorderSchema[] = [
  {
    name: "polymarket_book",
    type: "book",
    versions: ["1.0.0"],
    columns: { ...COMMON, bids: side("bids_json"), asks: side("asks_json") },
    unused: ["hash"],
  },
  {
    name: "polymarket_trade",
    type: "last_trade_price",
    versions: ["1.0.0", "2.0.0", "2.1.0"],
    columns: {
      ...COMMON,
      price: decimalOrText("price"),
      size: requiredFrom("2.1.0", decimalOrText("size")),
      side: nullable(word("side", { BUY, SELL })),
      fee_rate_bps: nullable(decimalOrText("fee_rate_bps")),
    },
  },
  {
    name: "polymarket_price_change",
    type: "price_change",
    versions: ["1.0.0", "2.0.0"],
    fanOut: true,
    columns: {
      ...COMMON,
      side: word("side", { BUY: BID, SELL: ASK }),
      price: decimalOrText("price"),
      size: decimalOrText("size"),
      best_bid: nullable(decimalOrText("best_bid")),
      best_ask: nullable(decimalOrText("best_ask")),
    },
    unused: ["hash"],
  },
  {
    name: "polymarket_best_bid_ask",
    type: "best_bid_ask",
    versions: ["1.0.0", "2.0.0"],
    columns: {
      ...COMMON,
      bid_price: nullable(decimalOrText("best_bid")),
      ask_price: nullable(decimalOrText("best_ask")),
      spread: nullable(doubleOrText("spread")),
    },
  },
];
