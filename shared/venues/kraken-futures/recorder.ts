import {
  decimal,
  double,
  integer,
  millis,
  name,
  nullable,
  type RecorderSchema,
  text,
  timestamp,
  word,
} from "../../model/converted.js";
import { BUY, SELL } from "../../model/tables.js";

const COMMON = { instrument: name("product_id"), ts_event: timestamp("time") };

export const recorder: readonly RecorderSchema[] = [
  {
    name: "kraken_futures_ticker",
    type: "ticker",
    versions: ["1.0.0"],
    columns: {
      ...COMMON,
      bid_price: decimal("bid"),
      bid_size: decimal("bid_size"),
      ask_price: decimal("ask"),
      ask_size: decimal("ask_size"),
      last_price: decimal("last"),
      volume: double("volume"),
      volume_quote: nullable(double("volume_quote")),
      open: nullable(double("open")),
      high: nullable(double("high")),
      low: nullable(double("low")),
      change_pct: nullable(double("change")),
      index_price: nullable(double("index_price")),
      mark_price: nullable(double("mark_price")),
      open_interest: nullable(double("open_interest")),
      funding_rate: nullable(double("funding_rate")),
      funding_rate_prediction: nullable(double("funding_rate_prediction")),
      next_funding_time: nullable(millis("next_funding_rate_time")),
    },
  },
  {
    name: "kraken_futures_trade",
    type: "trade",
    versions: ["1.0.0"],
    columns: {
      ...COMMON,
      price: decimal("price"),
      size: decimal("qty"),
      side: word("side", { buy: BUY, sell: SELL }),
      trade_id: text("uid"),
      trade_type: name("trade_type"),
      exchange_seq: integer("seq"),
    },
  },
];
