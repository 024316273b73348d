import { describe, expect, test } from "vitest";
import { BUILT_IN } from "../../../shared/judge/catalog.js";
import { DAY_START } from "../../support/dataset.js";
import { findings, judgeDataset, judgeLines, resultOf } from "../../support/judge.js";
import { judgeChain } from "../checks/after-days.js";
import { futures, kalshi, times } from "../checks/market/frames.js";

/** As a script records them. A line is its second and its frame. */
const written = (lines) =>
  lines
    .toSorted(([a], [b]) => a - b)
    .map(([at, frame]) => `${ms(at)} ${typeof frame === "string" ? frame : JSON.stringify(frame)}`);
const record = (feed, lines, config?) => judgeDataset({ feed, minutes: 120, lines: written(lines) }, { config });
const ms = (second) => DAY_START + Math.round(1000 * second);
const each = (step, make) => times(7200 / step, (n) => [step * n + 1, make(step * n + 1, n)]);
const outside = (lines, from, to) => lines.filter(([at]) => at <= from || at >= to);
const isLost = ({ incidents }, second, table, instrument?) =>
  incidents.some(
    (one) =>
      (one.affects ?? table) === table &&
      (one.instrument ?? instrument) === instrument &&
      one.ts_start <= 1000 * ms(second) &&
      1000 * ms(second) <= one.ts_end,
  );

const poly = (event_type, at, asset_id, rest) => ({
  event_type,
  market: `0x${asset_id}`,
  asset_id,
  timestamp: `${ms(at)}`,
  ...rest,
});
const polyTrade = (at) => poly("last_trade_price", at, "1", { price: "0.6", size: `${at}`, side: "BUY" });
const polyBook = (at, id) =>
  poly("book", at, id, { bids: [{ price: "0.4", size: "5" }], asks: [{ price: "0.6", size: "5" }] });
const polyChange = (at, asset_id) => ({
  ...{ event_type: "price_change", market: `0x${asset_id}`, timestamp: `${ms(at)}` },
  price_changes: [{ asset_id, side: "BUY", price: "0.4", size: `${at}`, best_bid: "0.4", best_ask: "0.6" }],
});

describe("a new connection", () => {
  test("shows in the live books alone, however many markets have ended", async () => {
    const ids = times(12, (n) => `${n + 1}`);
    const [live, ended] = [ids.slice(0, 2), ids.slice(2)];
    const lines = [
      [0, ids.map((id) => polyBook(0, id))],
      ...ended.map((id) => [60, polyChange(60, id)]),
      ...live.flatMap((id) =>
        outside(
          each(4, (at) => polyChange(at, id)),
          3600,
          3608,
        ),
      ),
      [3608, live.map((id) => polyBook(3608, id))],
    ];
    const report = await record("polymarket", lines);
    expect([report.losses.reconnect.count, findings(report)]).toEqual([1, {}]);
    expect([3590, 3604, 3620].map((at) => isLost(report, at, "trades"))).toEqual([false, true, false]);
  });

  test("reaches back past its own greeting to the last data", async () => {
    const trade = (at, n) => ({
      ...{ channel: "trade", type: "update" },
      data: [
        {
          symbol: "A/B",
          side: "buy",
          price: 5,
          qty: 1,
          ord_type: "market",
          trade_id: n,
          timestamp: new Date(ms(at)).toISOString(),
        },
      ],
    });
    const greeting = { channel: "status", type: "update", data: [{ system: "online", api_version: "v2" }] };
    const report = await record("kraken", [...each(60, trade), [3650, greeting]]);
    expect([3590, 3610, 3649, 3670].map((at) => isLost(report, at, "trades"))).toEqual([false, true, true, false]);
  });

  test("explains the gap in the venue's numbers, which adds no incident and no alarm", async () => {
    const trades = outside(
      each(5, (at, n) => futures.trade(1000 * at, 5, { seq: n + 1 })),
      3601,
      3620,
    );
    const report = await record("kraken-futures", [...trades, [3620, { event: "info", version: 1 }]]);
    expect([findings(report), Object.keys(report.losses)]).toEqual([{}, ["reconnect"]]);
    expect(resultOf(report, "exchange_seq_gaps").metrics).toMatchObject({ missing: 0, explained: 3 });
  });

  test("is no excuse for a sixth of a thin stream's trades", async () => {
    const trades = each(30, (at, n) => futures.trade(1000 * at, 5, { seq: n + 1 })).filter((_, n) => n % 6 !== 3);
    expect(resultOf(await record("kraken-futures", trades), "exchange_seq_gaps").status).toBe("fail");
  });
});

test("the pause between one short-lived market and the next draws no alarm, unless a market lives through it", async () => {
  const ticker = (at, market_ticker, bid) => ({
    type: "ticker",
    msg: { market_ticker, ts_ms: ms(at), yes_bid: bid, yes_ask: bid + 1, volume: 0 },
  });
  const lines = (nameAt) =>
    each(1, (at) => ticker(at, nameAt(at), 40 + (at % 7))).filter(([at]) => at % 900 > 25 || at < 900);
  expect(
    findings(
      await record(
        "kalshi",
        lines((at) => `KX-${Math.floor(at / 900)}`),
      ),
    ),
  ).toEqual({});
  expect(
    findings(
      await record(
        "kalshi",
        lines(() => "KX-0"),
      ),
    ),
  ).toEqual({ usable_share: "warn" });
});

test("a ticker is not blamed for a book that has lost updates", async () => {
  const lines = [
    [0, futures.snapshot(0, [[100, 1]], [[110, 1]], { seq: 1 })],
    ...each(20, (at, n) => futures.quote(1000 * at, at < 3000 ? 100 : 105, 110, { bid_size: n + 1 })),
    [2000, futures.level(2_000_000, "buy", 90, 1, { seq: 2 })],
    [4000, futures.level(4_000_000, "buy", 91, 1, { seq: 4 })],
  ];
  const report = await record("kraken-futures", lines, { limits: { exchange_seq_gaps: { fail: 0 } } });
  expect(resultOf(report, "quotes_vs_book").status).toBe("pass");
  expect(["book", "quotes"].map((table) => isLost(report, 5000, table, "PF_A"))).toEqual([true, false]);
});

describe("one subscription that dies", () => {
  const quotes = (product_id) => each(20, (at, n) => futures.quote(1000 * at, 5, 6, { product_id, bid_size: n + 1 }));
  const trades = (product_id) => each(20, (at, n) => futures.trade(1000 * at, 6, { product_id, seq: n + 1 }));
  const others = [...quotes("PF_A"), ...quotes("PF_B"), ...trades("PF_B")];

  test("is a loss of that instrument's table, also on the next day", async () => {
    const lines = [...others, ...trades("PF_A").filter(([at]) => at < 1800)];
    const report = await record("kraken-futures", lines);
    const lost = ["PF_A", "PF_B"].flatMap((name) => ["trades", "quotes"].map((of) => isLost(report, 5000, of, name)));
    expect([lost, findings(report)]).toEqual([[true, false, false, false], { usable_share: "warn" }]);

    const frames = lines.toSorted(([a], [b]) => a - b).map(([, frame]) => frame);
    const later = (by) => (frame) => ({ ...frame, time: frame.time + 1000 * by });
    const next = quotes("PF_A").map(([, frame]) => frame);
    const [, second] = await judgeChain("kraken-futures", [frames.map(later(79_200)), next.map(later(86_400))]);
    expect(second.incidents).toContainEqual(expect.objectContaining({ instrument: "PF_A", affects: "trades" }));
  });

  test("is not excused by the short reconnect that brings it back", async () => {
    const lines = [...others, ...outside(trades("PF_A"), 3400, 3610), [3610, { event: "info", version: 1 }]];
    expect(isLost(await record("kraken-futures", lines), 3450, "trades", "PF_A")).toBe(true);
  });
});

describe("heartbeats", () => {
  const lines = [...each(10, () => "PONG"), ...each(400, polyTrade)];

  test("that stop show an outage that a thin stream's pace would hide", async () => {
    expect((await record("polymarket", lines)).losses).toEqual({});
    const report = await record("polymarket", outside(lines, 3000, 4000));
    expect([2000, 3500, 5000].map((at) => isLost(report, at, "trades"))).toEqual([false, true, false]);
    expect(findings(report)).toMatchObject({ usable_share: "warn" });
  });

  test("that go on until a drop at midnight leave no silence, and the new connection states the books", async () => {
    const day = (from, pongsUntil) =>
      written([
        [from, ["1", "2", "3"].map((id) => polyBook(from, id))],
        ...times(pongsUntil / 10, (n) => [from + 10 * n + 1, "PONG"]),
        ...times(215, (n) => from + 400 * n + 300).map((at, n) => [at, polyChange(at, `${1 + (n % 3)}`)]),
      ]);
    const [, second] = await judgeChain("polymarket", [day(0, 86_390), day(86_415, 86_380)]);
    expect([Object.keys(second.losses), findings(second)]).toEqual([["reconnect"], {}]);
    expect([86_405, 86_500].map((at) => isLost(second, at, "book", "1"))).toEqual([true, false]);
  });
});

describe("a thin part of a stream that is still until a short reconnect", () => {
  test.each([
    [1500, undefined],
    [3000, "warn"],
  ])("is in an incident, and %i s with no trade give %s", async (still, status) => {
    const numbered = (sid, lines) => lines.map(([at, frame], n) => [at, { ...frame, sid, seq: n + 1 }]);
    // An order is filled in several trades, which makes them seem more frequent than they are.
    const fills = each(100, (at) => at).flatMap(([at]) => times(5, () => [at, kalshi.trade(1000 * at, 0.41)]));
    const lines = [
      ...each(5, (at, n) => kalshi.quote(1000 * at, 0.4, n % 2 ? 0.41 : 0.42)),
      ...numbered(2, outside(fills, 6000 - still, 7200)),
      [6000.5, { type: "subscribed", id: 1, msg: { channel: "trade", sid: 2 } }],
      ...numbered(2, outside(fills, 0, 6000)),
    ];
    const report = await record("kalshi", lines);
    expect([isLost(report, 5000, "trades"), findings(report).usable_share]).toEqual([true, status]);
  });

  test.each([
    [2400, undefined],
    [5400, "warn"],
  ])("is in an incident, and %i s with no update of one book give %s", async (still, status) => {
    const book = (product_id, step, from) => [
      ...[0, 6003].map((at) => [at, futures.snapshot(1000 * at, [[5, 1]], [[6, 1]], { product_id })]),
      ...outside(
        each(step, (at) => at),
        from,
        6003,
      ).flatMap(([at]) => times(10, () => [at, futures.level(1000 * at, "buy", 4, at, { product_id })])),
    ];
    // The snapshot of the busy book goes on from its numbers, so only the thin one comes anew.
    const numbered = (lines, skip) =>
      lines
        .toSorted(([a], [b]) => a - b)
        .map(([at, frame], n) => [at, { ...frame, seq: n + 1 - (at > 6000 ? skip : 0) }]);
    const report = await record("kraken-futures", [
      ...numbered(book("PF_A", 20, 6000), 0),
      ...numbered(book("PF_B", still > 3000 ? 60 : 200, 6000 - still), 1),
      [6002, { event: "info", version: 1 }],
    ]);
    expect([isLost(report, 5000, "book", "PF_B"), findings(report).usable_share]).toEqual([true, status]);
  });
});

test.each([
  ["it alone is subscribed to again", false],
  ["the whole socket reconnects", true],
])("a book that carries the stream is not excused by its own absence, if %s", async (_, isOfAll) => {
  const book = (product_id, step, lost, comesAnew) => {
    const updates = each(step, (at, n) => ({ ...futures.level(1000 * at, "buy", 4, at, { product_id }), seq: n + 2 }));
    const snapshot = (at, seq) => [at, { ...futures.snapshot(1000 * at, [[5, 1]], [[6, 1]], { product_id }), seq }];
    const again = snapshot(5003, 1 + updates.filter(([at]) => at < 5003).length);
    return [snapshot(0, 1), ...(comesAnew ? [again] : []), ...outside(updates, lost, 5003)];
  };
  const report = await record("kraken-futures", [
    ...book("PF_A", 150, 5000, isOfAll),
    ...book("PF_B", 15, 3500, true),
    ...(isOfAll ? [[5002, { event: "info", version: 1 }]] : []),
  ]);
  expect([3000, 3600].map((at) => isLost(report, at, "book", "PF_B"))).toEqual([false, true]);
  expect(findings(report).usable_share).toBe("warn");
});

test("a book with no numbers of its own is lost from its last update, if a reconnect's snapshot shows new orders", async () => {
  const frame = (type, market_ticker, msg) => ({ type, sid: 1, msg: { market_ticker, ...msg } });
  const snapshot = (name, price) => frame("orderbook_snapshot", name, { yes_dollars_fp: [[price, "5"]] });
  const delta = (name) => (at) =>
    frame("orderbook_delta", name, { price_dollars: "0.40", delta_fp: "1", side: "yes", ts_ms: ms(at) });
  const lines = [
    ...["A", "B"].map((name) => [0, snapshot(name, "0.40")]),
    ...each(20, delta("A")),
    ...outside(each(20, delta("B")), 2000, 6010),
    [6010, { type: "subscribed", id: 1, msg: { channel: "orderbook_delta", sid: 1 } }],
    ...[snapshot("A", "0.40"), snapshot("B", "0.45")].map((again) => [6010, again]),
  ].toSorted(([a], [b]) => a - b);
  const restart = lines.findIndex(([at]) => at === 6010);
  const numbered = lines.map(([at, one], n) => [
    at,
    n === restart ? one : { ...one, seq: n < restart ? n + 1 : n - restart },
  ]);
  const report = await record("kalshi", numbered);
  expect(["A", "B"].map((name) => isLost(report, 3000, "book", name))).toEqual([false, true]);
});

test("a line of several books with no stamp ends a loss at the latest of their times", async () => {
  const change = (at) => `${ms(at)} ${JSON.stringify(polyChange(at, "1"))}`;
  const books = (seconds) => JSON.stringify(seconds.map((at, n) => polyBook(at, `${n + 1}`)));
  const stamp = (line) => line.replace(/^(\d+) \{/, '{"recv_ts":$1,');
  const lines = [
    books([0, 0, 0]),
    ...times(300, (n) => stamp(change(10 * n + 1))),
    books([3000, 3050, 3020]),
    ...times(400, (n) => stamp(change(3060 + 10 * n))),
  ];
  const report = await judgeDataset({ feed: "polymarket", minutes: 120, lines });
  expect([2900, 3040, 3100].map((at) => isLost(report, at, "trades"))).toEqual([false, true, false]);
});

test.each([
  [3_600_000, "pass"],
  [1000, "fail"],
])("with no receive times, one trade that comes again after %i ms gives %s", async (later, status) => {
  const trade = { channel: "trades", data: [{ coin: "A", side: "B", px: "5", sz: "1", time: DAY_START, tid: 1 }] };
  const levels = ["4", "5"].map((px) => [{ px, sz: "1", n: 1 }]);
  const book = { channel: "l2Book", data: { coin: "A", time: DAY_START + later, levels } };
  const report = await judgeLines("hyperliquid", [trade, book, trade]);
  expect([report.rows.trades, resultOf(report, "duplicates").status]).toEqual([1, status]);
});

test("lines that come again with the same receive time are repeats, and lose nothing", async () => {
  const lines = each(20, polyTrade);
  const report = await record("polymarket", [...lines, ...lines.slice(100, 110)]);
  expect([report.rows.trades, report.lines.duplicate, report.losses, findings(report)]).toEqual([360, 10, {}, {}]);
});

test("no alarm's limit moves an incident", async () => {
  const lines = [
    [0, polyBook(0, "1")],
    ...outside(
      each(5, (at) => polyChange(at, "1")),
      3000,
      3600,
    ),
    ...outside(each(5, polyTrade), 3000, 6000),
    [100.5, "{torn"],
    [200.5, { ...polyTrade(200.5), price: "7" }],
  ];
  const loosened = BUILT_IN.checks.map(({ name, limits }) => {
    const { warn, fail } = limits;
    const never = warn?.default > fail?.default ? 0 : 1;
    return [name, warn?.unit === "rate" ? { warn: never, ...(fail?.unit === "rate" && { fail: never }) } : {}];
  });
  const limits = { ...Object.fromEntries(loosened), silence: { seconds: 9000 }, channel_silence: { minutes: 900 } };
  const [usual, calm] = [await record("polymarket", lines), await record("polymarket", lines, { limits })];
  const ranges = ({ incidents }) => incidents.map(({ severity, ...rest }) => rest);
  expect([Object.keys(findings(usual)).length > 1, findings(calm)]).toEqual([true, {}]);
  expect(ranges(calm)).toEqual(ranges(usual));
  expect(Object.keys(usual.losses)).toEqual(expect.arrayContaining(["damage", "silence"]));
});
