import {
  counter,
  decimal,
  flag,
  millis,
  name,
  nullable,
  type RecorderSchema,
  requiredFrom,
  text,
} from "../../model/converted.js";
import { BUY, SELL } from "../../model/tables.js";

export const recorder: readonly RecorderSchema[] = [
  {
    name: "binance_trade",
    type: "trade",
    versions: ["1.0.0", "1.1.0"],
    columns: {
      instrument: name("symbol"),
      ts_event: millis("exchange_ts_ms"),
      price: decimal("price"),
      size: decimal("qty"),
      side: requiredFrom("1.1.0", flag("is_buyer_maker", { true: SELL, false: BUY })),
      trade_id: nullable(text("trade_id")),
      exchange_seq: nullable(counter("trade_id")),
    },
  },
];
