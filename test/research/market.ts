import fc from "fast-check";
import { MIDNIGHT, units } from "./store.js";

/** Made-up days with every awkward thing that a book table can hold, and their true books, worked out with BigInt. */

const [BIDS, ASKS] = [
  ["-3.5", "0", "0.000000000001", "0.07", "99.999999999999", "100", "101.25", "60000.12345678"],
  ["60001", "1000000.5", "9999999.99", "1000000000", "9007199254740993.000000000001", "9007199254740993.000000000002"],
];
const SIZES = ["1", "0.37", "150.37", "99.63", "0.00000001", "123456789012.000000000001"];

export const textOf = (value) =>
  String(value).replace(/\d+/, (digits) =>
    digits
      .padStart(13, "0")
      .replace(/\d{12}$/, ".$&")
      .replace(/\.?0*$/, ""),
  );

const level = fc.boolean().chain((isBid) =>
  fc.record({
    side: fc.constant(isBid ? "bid" : "ask"),
    price: fc.constantFrom(...(isBid ? BIDS : ASKS)),
    size: fc.constantFrom(...SIZES),
  }),
);
const instrument = fc.constantFrom("A", "B");
const levels = fc.array(level, { maxLength: 14, size: "max" });
const change = fc.record({ instrument, level, how: fc.constantFrom("set", "add", "remove", "subtract") });
const message = fc.record({
  snapshot: fc.option(fc.record({ instrument, levels }), { freq: 2 }),
  changes: fc.array(change, { maxLength: 3 }),
  trade: fc.option(fc.record({ instrument, level }), { freq: 2 }),
  /** Receive time stands still or rises. Exchange time lies on either side of it, or is missing. */
  wait: fc.constantFrom(0, 1, 1000),
  lag: fc.constantFrom(0, 3, 2500, -40, null),
});

function build({ openings, messages }) {
  const [book, trades, opened, events, books] = [[], [], [], [], new Map()];
  const sorted = (name, side) =>
    [...books.get(name)[side]]
      .sort(([a], [b]) => (units(a) < units(b) === (side === "ask") ? -1 : 1))
      .map(([price, size]) => [price, textOf(size)]);
  const hadLevels = new Set();
  function bookEvent(name, stamps) {
    const [bids, asks] = [sorted(name, "bid"), sorted(name, "ask")];
    if (bids.length + asks.length > 0) hadLevels.add(name);
    return hadLevels.has(name) ? [{ type: "book", instrument: name, ...stamps, bids, asks }] : [];
  }
  function write(row) {
    const { instrument: name, action, side, price, size } = row;
    book.push({ ...row, item: book.length });
    if (action === "clear") books.set(name, { bid: new Map(), ask: new Map() });
    const sizes = books.get(name)?.[side];
    if (!sizes) return;
    sizes.set(price, units(size) + (action === "add" ? (sizes.get(price) ?? 0n) : 0n));
    if (sizes.get(price) === 0n) sizes.delete(price);
  }
  function snapshot(name, given, stamps) {
    write({ instrument: name, action: "clear", ...stamps });
    for (const one of given) write({ instrument: name, action: "set", ...one, ...stamps });
  }
  const waiting = new Map(Object.entries(openings));
  function open(name) {
    const stamps = { source_line: 0, ts_event: MIDNIGHT - 9000, ts_recv: MIDNIGHT - 8000 };
    if (!waiting.has(name)) return;
    snapshot(name, waiting.get(name), stamps);
    opened.push(...bookEvent(name, stamps));
    waiting.delete(name);
  }

  let now = MIDNIGHT;
  for (const [index, { snapshot: whole, changes, trade, wait, lag }] of messages.entries()) {
    now += wait;
    const stamps = { source_line: index + 1, ts_recv: now, ts_event: lag === null ? null : now - lag };
    if (trade) {
      const { side, price, size } = trade.level;
      const row = { instrument: trade.instrument, ...stamps, price, size, side: side === "bid" ? "buy" : null };
      trades.push({ ...row, item: 0, trade_id: `t-${index}`, trade_type: "fill", is_snapshot: false });
      events.push({ type: "trade", ...row, trade_id: `t-${index}`, trade_type: "fill", is_snapshot: false });
    }
    const touched = new Set();
    if (whole) {
      open(whole.instrument);
      snapshot(whole.instrument, whole.levels, stamps);
      touched.add(whole.instrument);
    }
    for (const { instrument: name, level: one, how } of changes) {
      open(name);
      const held = books.get(name)?.[one.side].get(one.price) ?? 0n;
      const size = { remove: "0", subtract: textOf(-held) }[how] ?? one.size;
      write({ instrument: name, action: how === "set" || how === "remove" ? "set" : "add", ...one, size, ...stamps });
      if (books.has(name)) touched.add(name);
    }
    for (const name of touched) events.push(...bookEvent(name, stamps));
  }
  return { tables: { book, trades }, events: [...opened, ...events] };
}

const day = fc.record({
  openings: fc.dictionary(instrument, levels),
  messages: fc.array(message, { minLength: 10, maxLength: 40 }),
});

export const madeUpDays = (count) =>
  fc.sample(day, { seed: Number(process.env.SEED ?? 5), numRuns: count }).map((drawn, n) => ({
    ...build(drawn),
    partRows: [1e9, 23, 7][n % 3],
  }));
