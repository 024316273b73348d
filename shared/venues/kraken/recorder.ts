import { SECOND } from "../../base/time.js";
import {
  counter,
  decimal,
  double,
  name,
  nullable,
  type RecorderSchema,
  text,
  timestamp,
  word,
} from "../../model/converted.js";
import { BUY, SELL } from "../../model/tables.js";

// The conversion keeps neither a ticker's time nor whether a message was a snapshot.

const COMMON = { versions: ["1.0.0"], fanOut: true };

export const recorder: readonly RecorderSchema[] = [
  {
    ...COMMON,
    name: "kraken_ticker",
    type: "ticker",
    columns: {
      instrument: name("symbol"),
      bid_price: decimal("bid"),
      bid_size: decimal("bid_qty"),
      ask_price: decimal("ask"),
      ask_size: decimal("ask_qty"),
      last_price: decimal("last"),
      volume: double("volume"),
      vwap: double("vwap"),
      high: double("high"),
      low: double("low"),
      change: double("change"),
      change_pct: double("change_pct"),
    },
  },
  {
    ...COMMON,
    name: "kraken_trade",
    type: "trade",
    // The trades of a live message are the fills of one order, and share their time.
    snapshotSpread: SECOND,
    columns: {
      instrument: name("symbol"),
      ts_event: timestamp("timestamp"),
      price: decimal("price"),
      size: decimal("qty"),
      side: word("side", { buy: BUY, sell: SELL }),
      trade_id: text("trade_id"),
      exchange_seq: nullable(counter("trade_id")),
      trade_type: name("ord_type"),
    },
  },
];
