import { describe, expect, test } from "vitest";
import { InOrder } from "../../../shared/input/decode/in-order/index.js";
import * as f from "../../../shared/model/fields.js";
import { data, mapped, type Venue } from "../../../shared/model/venue.js";
import { requireVenue, VENUES } from "../../../shared/venues/index.js";
import { DAY_START, stamp } from "../../support/dataset.js";
import { type DecodedLine, openDecoder } from "./decoded.js";
import { diceOf } from "./json-text.js";

const ONE = 10n ** 12n;
const decoderOf = (venue: Venue, inOrder: InOrder) => openDecoder(venue, 3, Number.POSITIVE_INFINITY, inOrder);

/** Decodes a stream as one block, and holds that it is the same in any blocks, and across a saved state. */
function decoded(given: Venue | string, frames: (object | string)[], midnight = frames.length >> 1): DecodedLine[] {
  const venue = typeof given === "string" ? requireVenue(VENUES, given) : given;
  const lines = frames.map((frame) => (typeof frame === "string" ? frame : JSON.stringify(frame)));
  const whole = [...decoderOf(venue, new InOrder(venue))(lines)];
  const dice = diceOf(Number(process.env.SEED ?? 1));
  const decode = decoderOf(venue, new InOrder(venue));
  const rest = [...lines];
  const pieces: DecodedLine[] = [];
  while (rest.length > 0) pieces.push(...decode(rest.splice(0, 1 + dice(3))));
  expect(pieces).toEqual(whole);

  const today = new InOrder(venue);
  const before = decoderOf(venue, today)(lines.slice(0, midnight));
  expect([...before, ...decoderOf(venue, new InOrder(venue, today.save()))(lines.slice(midnight))]).toEqual(whole);
  return whole;
}

const classes = (lines: DecodedLine[]): string => lines.map(({ about }) => about.class[0]).join("");
/** The same, with S for a message that stands in for a better book. */
const marks = (lines: DecodedLine[]): string =>
  lines.map(({ about, rows }) => (rows.book?.[0].is_stand_in === 1 ? "S" : about.class[0])).join("");
const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, at) => from + at);

describe("plain and aggregate trades", () => {
  const common = { s: "A", p: "1", T: DAY_START, m: true };
  const plain = (t: number) => ({ ...common, e: "trade", t, q: "1" });
  const sum = (f: number, l: number) => ({ ...common, e: "aggTrade", a: f, f, l, q: `${l - f + 1}` });
  const volume = (lines: DecodedLine[]) =>
    lines.flatMap(({ rows }) => rows.trades ?? []).reduce((all, { size }) => all + Number(size / ONE), 0);

  test.each([
    ["aggregates alone", [sum(1, 2), sum(3, 3)], "dd", 3],
    ["each aggregate after its trades", [plain(1), plain(2), sum(1, 2), plain(3), sum(3, 3)], "ddodo", 3],
    ["each aggregate before its trades", [sum(1, 2), plain(1), plain(2), sum(3, 4), plain(3), plain(4)], "dooodd", 4],
    ["plain trades that begin ahead of the aggregates", [sum(1, 2), plain(5), sum(3, 4), sum(5, 5)], "dddo", 5],
  ])("%s", (_name, frames, expected, size) => {
    const lines = decoded("binance", frames);
    expect([classes(lines), volume(lines)]).toEqual([expected, size]);
    for (const { about, rows } of lines) expect(rows.sequences?.length ?? 0).toBe(about.class === "data" ? 1 : 0);
  });

  test("aggregates take over from plain trades that have stopped, and those between are a gap", () => {
    const lines = decoded("binance", [plain(1), ...range(2, 203).map((id) => sum(id, id))]);
    expect(classes(lines)).toBe(`d${"o".repeat(200)}dd`);
    expect(lines[201].rows.sequences[0]).toMatchObject({ channel: lines[0].rows.sequences[0].channel, first_seq: 202 });
  });
});

describe("books of several depths", () => {
  const sides = { b: [["1", "1"]], a: [] };
  const bybit = (depth: number | string, type: string, u: number, s = "A") => ({
    topic: `orderbook.${depth}.${s}`,
    type,
    ts: DAY_START,
    data: { s, ...sides, u },
  });
  const whole = (lastUpdateId: number) => ({ lastUpdateId, bids: sides.b, asks: [] });
  const partial = (id: number) => ({ stream: "a@depth5", data: whole(id) });
  const diff = (id: number) => ({ e: "depthUpdate", E: DAY_START, s: "A", U: id, u: id, ...sides });

  test("partial depth is the snapshot until a REST snapshot comes, and then wipes nothing", () => {
    const frames = [partial(1), diff(2), partial(2), { ...whole(2), symbol: "A" }, diff(3), partial(3), diff(4)];
    expect(classes(decoded("binance", frames))).toBe("dddddod");
  });

  test("each instrument keeps its own deepest stream, from that stream's snapshot on", () => {
    const frames = [
      ...[bybit(1, "snapshot", 1), bybit(200, "delta", 6), bybit(200, "snapshot", 7), bybit(50, "snapshot", 1)],
      ...[bybit(1, "snapshot", 2), bybit(1, "snapshot", 1, "B"), bybit(200, "delta", 8), bybit(50, "delta", 2)],
    ];
    expect(classes(decoded("bybit", frames))).toBe("dodooddo");
  });

  const rest = (u: number) => ({ retCode: 0, result: { s: "A", ...sides, u } });
  const stallsOf = (frames: object[]) => {
    const venue = requireVenue(VENUES, "bybit");
    const inOrder = new InOrder(venue);
    decoderOf(venue, inOrder)(frames.map((frame) => JSON.stringify(frame)));
    return inOrder.stalls();
  };
  const silence = [bybit(50, "snapshot", 1), ...range(1, 250).map((at) => bybit(1, "snapshot", at))];

  test("a deep stream of updates that is only late is kept, and has lost nothing", () => {
    const frames = [...silence, bybit(50, "delta", 2), bybit(1, "snapshot", 251)];
    expect(marks(decoded("bybit", frames))).toBe(`d${"o".repeat(250)}do`);
    expect(stallsOf(frames)).toEqual([]);
  });

  test("one that never goes on, or only from a new snapshot, was stale from its last message", () => {
    const stall = { instrument: "A", start: DAY_START * 1000 };
    expect(stallsOf(silence)).toEqual([{ ...stall, end: Number.NaN }]);
    const back = { ...bybit(50, "snapshot", 9), ts: DAY_START + 5 };
    expect(stallsOf([...silence, back])).toEqual([{ ...stall, end: (DAY_START + 5) * 1000 }]);
  });

  test("a shallow stream that only repeats itself says nothing against the deep one", () => {
    expect(stallsOf([silence[0], ...range(1, 250).map(() => silence[1])])).toEqual([]);
  });

  test("the day after a deep stream has stopped, the shallow one is the book", () => {
    const venue = requireVenue(VENUES, "bybit");
    const lines = silence.map((frame) => JSON.stringify(frame));
    const today = new InOrder(venue);
    decoderOf(venue, today)(lines);
    expect(marks(decoderOf(venue, new InOrder(venue, today.save()))(lines.slice(-1)))).toBe("d");
  });

  test("a shallow book stands in for a deep one that has had no snapshot", () => {
    const frames = [bybit(1, "snapshot", 1), bybit(50, "delta", 6), bybit(1, "snapshot", 2), bybit(50, "snapshot", 9)];
    expect(marks(decoded("bybit", frames, 0))).toBe("doSd");
  });

  test.each([
    ["before the full book's updates", [rest(5), bybit(1, "snapshot", 1), bybit("full", "delta", 6)], "dod"],
    ["after them", [bybit(50, "snapshot", 1), bybit("full", "delta", 6), rest(5), bybit(50, "delta", 2)], "dSdo"],
    ["with no such updates", [bybit(50, "snapshot", 1), rest(5), bybit(50, "delta", 2)], "dod"],
    ["with none, and first", [rest(5), bybit(50, "snapshot", 1), bybit(50, "delta", 2), rest(6)], "dddo"],
  ])("a REST snapshot %s", (_name, frames, expected) => {
    expect(marks(decoded("bybit", frames, 0))).toBe(expected);
  });
});

describe("whole books on one channel", () => {
  const [FINE, ROUND, GROUPED] = [
    ["2000.3", "2000.4"],
    ["2000.0", "2010.0"],
    ["1990.0", "2010.0"],
  ];
  const book = (ms: number, prices: string[], fast = false) => ({
    channel: "l2Book",
    data: { coin: "A", time: DAY_START + ms, levels: prices.map((px) => [{ px, sz: "1", n: 1 }]), fast },
  });
  const asked = (nSigFigs: number | null, mantissa: number | null = null) => ({
    channel: "subscriptionResponse",
    data: { method: "subscribe", subscription: { type: "l2Book", coin: "A", nSigFigs, mantissa } },
  });

  test.each([
    ["a thin book on round prices is no rival", [book(0, FINE), book(1, ROUND), book(2, FINE)], "ddd"],
    ["a grouped book alone is the book", [asked(3), book(0, GROUPED), book(1, ROUND)], "cdd"],
    ["a book that comes twice is no rival", [book(0, FINE), book(0, FINE), book(1, ROUND)], "ddd"],
    ["the answers tell of a rival", [asked(null), asked(3), book(0, GROUPED), book(1, FINE), book(2, ROUND)], "ccSdo"],
    ["also with a mantissa", [asked(5, 2), asked(5), book(0, FINE), book(1, ["2000.2", "2000.4"])], "ccdo"],
    ["so do two books of one time", [book(0, FINE), book(0, GROUPED), book(1, GROUPED), book(1, FINE)], "dood"],
    ["the fine one can be the second", [book(0, GROUPED), book(0, FINE), book(1, GROUPED), book(1, FINE)], "dSod"],
    [
      "the fine book can lie on the rival's grid",
      [asked(5), asked(3), book(0, FINE), book(1, ROUND), book(1, ROUND)],
      "ccdod",
    ],
    [
      "a grouped book that begins later is doubted at once, and set aside from its second pair",
      [book(0, FINE), ...[1, 2, 3].flatMap((ms) => [book(ms, FINE), book(ms, GROUPED)])],
      "ddSdodo",
    ],
    ["two that cannot be told apart", [book(0, FINE), book(0, ["2000.1", "2000.7"]), book(1, FINE)], "dSd"],
    [
      "a fine shallow book beats a grouped deep one",
      [asked(5), asked(3), book(0, FINE, true), book(0, GROUPED)],
      "ccdo",
    ],
  ])("%s", (_name, frames, expected) => {
    expect(marks(decoded("hyperliquid", frames, expected.includes("S") ? 0 : undefined))).toBe(expected);
  });

  test("books on one grid that share their times are two subscriptions only once that goes on", () => {
    const pairs = range(1, 13).flatMap((ms) => [book(ms, FINE), book(ms, ["2000.1", "2000.7"])]);
    expect(marks(decoded("hyperliquid", [book(0, FINE), ...pairs], 0))).toMatch(/^d{21}(dS)+$/);
  });

  test("the fast book stands in for a deep one that has stopped, until that is back", () => {
    const frames = [
      book(0, FINE),
      ...range(1, 202).map((ms) => book(ms, FINE, true)),
      book(203, FINE),
      book(204, FINE, true),
    ];
    expect(marks(decoded("hyperliquid", frames))).toBe(`d${"o".repeat(200)}SSdo`);
  });
});

describe("tickers that send only changes", () => {
  const ticker = (type: string, ms: number, fields: object, symbol = "A") => ({
    topic: `tickers.${symbol}`,
    type,
    ts: DAY_START + ms,
    data: { symbol, ...fields },
  });
  const BID = { bid1Price: "4", bid1Size: "1" };
  const ASK = { ask1Price: "6", ask1Size: "2" };
  const shown = (lines: DecodedLine[]) =>
    lines.map(
      ({ rows }) =>
        rows.quotes?.map((row) =>
          [row.bid_price, row.bid_size, row.ask_price]
            .map((units) => units && Number(units / ONE))
            .concat(row.mark_price),
        )[0],
    );

  test("a row has what has not changed, a side can empty, and a snapshot forgets", () => {
    const frames = [
      ticker("snapshot", 0, { ...BID, ...ASK, markPrice: "5" }),
      ticker("snapshot", 0, { bid1Price: "9", bid1Size: "9" }, "B"),
      ticker("delta", 1, { bid1Size: "3" }),
      ticker("delta", 2, { bid1Price: "", bid1Size: "" }),
      ticker("delta", 3, { markPrice: "5.5" }),
      ticker("snapshot", 4, BID),
      ticker("delta", 5, ASK),
    ];
    const none = undefined;
    expect(shown(decoded("bybit", frames))).toEqual([
      [4, 1, 6, 5],
      [9, 9, none, none],
      [4, 3, 6, 5],
      [none, none, 6, 5],
      [none, none, 6, 5.5],
      [4, 1, none, none],
      [4, 1, 6, none],
    ]);
  });

  test("with no snapshot, rows begin once both sides are known", () => {
    expect(classes(decoded("bybit", [ticker("delta", 0, BID), ticker("delta", 1, ASK), ticker("delta", 2, {})]))).toBe(
      "odd",
    );
  });

  test("an old line that comes again does not take the quote back", () => {
    const old = ticker("snapshot", 0, { ...BID, ...ASK });
    const lines = decoded("bybit", [
      old,
      ticker("delta", 1, { bid1Size: "3" }),
      old,
      ticker("delta", 2, { markPrice: "5" }),
    ]);
    expect(shown(lines)[3]).toEqual([4, 3, 6, 5]);
  });
});

describe("a map", () => {
  const venue: Venue = {
    feed: "probe",
    traits: {},
    typeKeys: ["op"],
    identify: (frame) => frame.word("op"),
    messages: [
      data("plain", "trades", { fields: { instrument: f.required(f.name("s")), size: f.required(f.decimal("q")) } }),
      mapped("total", "trades", {
        keepsState: true,
        map({ s, total, price }, state) {
          const size = total - (state[s] ?? 0);
          state[s] = Number(total);
          return size > 0 ? [{ instrument: s, size, price, side: "sell" }] : [];
        },
      }),
      mapped("rows", "book", { map: (frame) => frame.rows.map((row) => row) }),
    ],
  };
  const total = (s: string, total: number, price = "1") =>
    `{"op":"total","s":"${s}","total":${total},"price":${price}}`;

  test("with state, its rows take their places among the others, with every digit", () => {
    const again = stamp(total("A", 7), 5, DAY_START);
    const lines = decoded(venue, [
      ...[
        total("A", 2, "123456789.123456789012"),
        { op: "plain", s: "B", q: 9 },
        total("C", 1),
        total("A", 2),
        total("A", 3, "1e-13"),
      ],
      ...[again, total("A", 1), again, total("A", 2)],
    ]);
    expect(classes(lines)).toBe("dddoidodd");
    expect(
      lines.flatMap(({ rows }) => rows.trades ?? []).map(({ instrument, size }) => `${instrument}${size / ONE}`),
    ).toEqual(["A2", "B9", "C1", "A4", "A1"]);
    expect(lines[0].rows).toMatchObject({ trades: [{ price: 123456789123456789012n, side: "sell" }] });
    expect(lines.some(({ rows }) => rows.lifecycle)).toBe(false);
    expect(lines[4].excluded).toEqual([
      { cause: "invalid", reason: "price cannot be stored exactly", text: total("A", 3, "1e-13") },
    ]);
  });

  const book = { instrument: "A", bids: [["1", "2"]], asks: [], is_snapshot: true, ts_event: "2026-07-01T00:00:00Z" };

  test("a book's levels become rows", () => {
    expect(decoded(venue, [{ op: "rows", rows: [book] }])[0].rows.book).toMatchObject([
      { action: "clear", ts_event: DAY_START * 1000 },
      { action: "set", side: "bid", price: ONE, size: 2n * ONE },
    ]);
  });

  test.each([
    [undefined, /map threw: TypeError/],
    [[book, { ...book, instrument: null }], /instrument is missing/],
    [[{ ...book, colour: "red" }], /colour, which is not a field of book/],
    [[{ ...book, bids: [["1"]] }], /bids is mistyped/],
  ])("a frame that it fails on gives no row: %#", (rows, reason) => {
    const [line] = decoded(venue, [{ op: "rows", rows }]);
    expect([line.about.class, line.rows, line.excluded[0].reason]).toEqual([
      "invalid",
      {},
      expect.stringMatching(reason),
    ]);
  });
});
