import { expect, test } from "vitest";
import { BUILT_IN, extend } from "../../shared/judge/catalog.js";
import { faultInVenue } from "../../shared/judge/declarations.js";
import * as f from "../../shared/model/fields.js";
import { data } from "../../shared/model/venue.js";
import { VENUES } from "../../shared/venues/index.js";

const instrument = f.required(f.name("s"));
const [price, size] = ["p", "q"].map((key) => f.required(f.decimal(key)));
const side = (key) => f.optional(f.levels(key, [f.decimal("0")], [f.decimal("1")]));
const is_snapshot = f.constant(true);

test("the built-in venues are sound", () => {
  expect(VENUES.map(faultInVenue).filter(Boolean)).toEqual([]);
});

test.each([
  ["book", { fields: { instrument, is_snapshot, asks: side("a") } }, "it must declare both bids and asks"],
  ["book", { fields: { instrument, bids: side("b"), asks: side("a") } }, "is_snapshot must be declared"],
  ["book", { fields: { instrument, is_snapshot, price, size } }, "action must be declared"],
  ["trades", { fields: { instrument, size } }, "price must be declared"],
  ["trades", { fields: { instrument, size, price: f.optional(f.decimal("p")) } }, "price must be declared"],
  [
    "trades",
    { fields: { instrument, size, price: f.required(f.double("p")) } },
    'price is a column of the kind "decimal"',
  ],
  ["trades", { fields: { instrument, size, price: f.decimal("p") } }, "price must be required, optional"],
  ["trades", { fields: { instrument, size, price, qty: size } }, "qty is not a field of trades"],
  ["trades", { fields: { instrument, size, price }, sequence: "instrument" }, "it has a sequence, and no exchange_seq"],
  ["quotes", { fields: { instrument }, needsOneOf: ["bid"] }, "needsOneOf names bid"],
  ["candles", { fields: { instrument } }, "its table is not one of"],
])("a bad message of %s is refused as it loads (%#)", (table, declaration, fault) => {
  const venue = {
    feed: "acme",
    traits: {},
    messages: [data("m", table, declaration)],
    typeKeys: [],
    identify: () => "m",
  };
  expect(() => extend(BUILT_IN, { venues: [venue] }, "mine.mjs")).toThrow(
    `mine.mjs: the message "m" of the venue acme: ${fault}`,
  );
});
