import {
  cents,
  double,
  doubleCents,
  integer,
  jsonMember,
  name,
  nullable,
  type RecorderSchema,
  text,
  timestamp,
  wholeDecimal,
  word,
} from "../../model/converted.js";
import { BUY, SELL } from "../../model/tables.js";

// The conversion rounds to whole cents and whole contracts, and keeps no quote sizes.

const versions = ["1.0.0", "1.1.0", "1.2.0", "1.3.0"];
const instrument = name("market_ticker");
/** `sid` came in 1.2.0, and `_shard_id` in 1.3.0. */
const SUBSCRIPTION = { sid: nullable(integer("sid")), shard: nullable(integer("_shard_id")) };

export const recorder: readonly RecorderSchema[] = [
  {
    name: "kalshi_ticker",
    type: "ticker",
    versions,
    columns: {
      ...SUBSCRIPTION,
      instrument,
      ts_event: timestamp("ts"),
      bid_price: nullable(cents("yes_bid")),
      ask_price: nullable(cents("yes_ask")),
      last_price: nullable(cents("last_price")),
      no_bid: nullable(doubleCents("no_bid")),
      no_ask: nullable(doubleCents("no_ask")),
      volume: nullable(double("volume")),
      open_interest: nullable(double("open_interest")),
      exchange_clock: nullable(integer("exchange_clock")),
    },
  },
  {
    name: "kalshi_trade",
    type: "trade",
    versions,
    columns: {
      ...SUBSCRIPTION,
      instrument,
      ts_event: timestamp("ts"),
      price: cents("price"),
      size: wholeDecimal("count"),
      side: word("side", { yes: BUY, no: SELL }),
      trade_id: text("trade_id"),
      exchange_seq: nullable(integer("exchange_seq")),
    },
  },
  {
    name: "kalshi_lifecycle",
    type: "market_lifecycle_v2",
    versions: ["1.0.0"],
    columns: {
      instrument,
      event: name("event_type"),
      open_ts: nullable(timestamp("open_ts")),
      close_ts: nullable(timestamp("close_ts")),
      details: nullable(jsonMember("additional_metadata")),
    },
  },
];
