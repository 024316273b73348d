import { expect, test } from "vitest";
import { DAY_START } from "../../../support/dataset.js";
import { futures, judgeWith, kalshi, micros, times } from "./frames.js";

const judge = judgeWith("quotes_vs_book");
const book = (ms, bid, ask, more = {}) => futures.snapshot(ms, [[bid, 1]], [[ask, 1]], more);
const later = futures.quote(3_600_000, 1, 2, { product_id: "PF_NO_BOOK" });

test.each([
  [100, 101, 0],
  [99.99, 101.0101, 0],
  [99.98, 101, 1],
  [100, 101.02, 1],
  [0, 101, 0],
  [100.01, 100.99, 0],
  [100.02, 101, 1],
  [100, 100.98, 1],
])("a quote of %d and %d against a book at 100 and 101: %i bad", async (bid, ask, bad) => {
  const result = await judge("kraken-futures", [book(0, 100, 101), futures.quote(10, bid, ask), later]);
  expect(result).toMatchObject({ status: bad ? "warn" : "pass", metrics: { bad, judged: 1, unjudged: 1 } });
});

test.each([
  ["lags", 5000, 0],
  ["lags", 5001, 1],
  ["leads", 5000, 0],
  ["leads", 5001, 1],
])("a quote that %s its book by %i ms: %i bad", async (way, by, bad) => {
  const lines =
    way === "lags"
      ? [book(0, 100, 101), book(10_000, 110, 111), futures.quote(10_000 + by, 100, 101)]
      : [book(0, 100, 101), futures.quote(10_000, 110, 111), book(10_000 + by, 110, 111)];
  expect((await judge("kraken-futures", [...lines, later])).metrics.bad).toBe(bad);
});

test("a quote in the recording's last seconds is not held against a book that may have followed", async () => {
  expect((await judge("kraken-futures", [book(0, 100, 101), futures.quote(9000, 110, 111)])).status).toBe("pass");
});

test("a frozen ticker leaves the quotes and the book in doubt, and a finding with both prices", async () => {
  const frozen = times(30, (n) => kalshi.quote(10_000 + 1000 * n, 0.4, 0.45));
  const result = await judge("kalshi", [kalshi.snapshot(0, [[0.5, 1]], [[0.45, 1]]), ...frozen]);
  expect(result.samples[0]).toMatchObject({ line: 2, detail: expect.stringContaining("bid of 0.4 is below 0.5,") });
  expect(result.incidents).toMatchObject(
    ["quotes", "book"].map((affects) => ({
      affects,
      instrument: "KX-A",
      ts_start: micros(10_000),
      ts_end: micros(39_000),
    })),
  );
});

test.each([
  ["is far wider than its ticker", [[0.01, 1]], "ask of 0.51 is below 0.99,"],
  ["has lost a side", [], "ask of 0.51 is below none,"],
])("a book that %s is in doubt from one quote to the next", async (_name, no, words) => {
  const quotes = times(12, (n) => kalshi.quote(60_000 * n, 0.49, 0.51));
  const { samples, incidents } = await judge("kalshi", [kalshi.snapshot(0, [[0.49, 1]], no), ...quotes]);
  expect(samples[0].detail).toContain(words);
  expect(incidents).toMatchObject([660_000, 660_000].map((end) => ({ ts_start: micros(0), ts_end: micros(end) })));
});

test.each([
  [9, "pass"],
  [10, "warn"],
])("%i bad quotes of one instrument among many good ones: %s", async (bad, status) => {
  const other = { product_id: "PF_B" };
  const good = times(1500, (n) => futures.quote(n, 100, 101, other));
  const stale = times(bad, (n) => futures.quote(n, 90, 91));
  const lines = [book(0, 100, 101), book(0, 100, 101, other), ...good, ...stale, later];
  expect(await judge("kraken-futures", lines)).toMatchObject({ status, metrics: { bad } });
});

test("with no book it is skipped", async () => {
  expect(await judge("kraken-futures", [later])).toMatchObject({ status: "skip", metrics: { unjudged: 1 } });
});

test("a frozen quote is in doubt too while the book happens to agree with it", async () => {
  const lines = times(9, (n) => [
    book(60_000 * n, n === 4 ? 110 : 100, n === 4 ? 111 : 101),
    futures.quote(60_000 * n + 20_000, 100, 101),
  ]);
  const { incidents } = await judge("kraken-futures", lines.flat());
  expect(incidents.filter(({ affects }) => affects === "quotes")).toMatchObject([
    { ts_start: micros(20_000) + 1, ts_end: micros(500_000) },
  ]);
});

test.each([
  [100.2, 250, 0],
  [100.2, 251, 1],
  [100.6, 10, 1],
])("a bid of %d that the book never shows, replaced after %i ms: %i bad", async (bid, after, bad) => {
  const lines = [book(0, 100, 101), futures.quote(9000, bid, 101), futures.quote(9000 + after, 100, 101), later];
  expect((await judge("kraken-futures", lines)).metrics.bad).toBe(bad);
});

/** Twenty instruments' quotes in each of ten minutes. Those of the first few are wrong in minutes 3 to 5. */
const wrongFor = (instruments) => [
  ...times(20, (id) => book(0, 100, 101, { product_id: `PF_${id}` })),
  ...times(200, (n) => {
    const [minute, id] = [Math.floor(n / 20), n % 20];
    const bid = id < instruments && minute >= 3 && minute <= 5 ? 90 : 100;
    return futures.quote(60_000 * minute, bid, 101, { product_id: `PF_${id}`, bid_size: 1 + minute });
  }),
];

test.each([
  [4, ["PF_0", "PF_1", "PF_2", "PF_3"]],
  [5, [null, "PF_0", "PF_1", "PF_2", "PF_3", "PF_4"]],
])("%i instruments that disagree are in doubt from one agreement to the next", async (wrong, instruments) => {
  const { incidents } = await judge("kraken-futures", wrongFor(wrong));
  expect(incidents.filter(({ affects }) => affects === "book")).toMatchObject(
    instruments.map((instrument) => ({ instrument, ts_start: micros(120_000) + 1, ts_end: micros(360_000) - 1 })),
  );
});

test("a lasting disagreement is an incident within the limits too", async () => {
  const result = await judge("kraken-futures", wrongFor(1), { warn: 0.5 });
  expect(result).toMatchObject({ status: "pass", incidents: [{ instrument: "PF_0" }, { instrument: "PF_0" }] });
});

test.each([
  ["102", 0],
  ["103", 1],
])("a quote with no time waits for the next line that has one: a bid of %s gives %i bad", async (bid, bad) => {
  const depth = (ms, u, b) => ({
    stream: "ausdt@depth",
    data: { e: "depthUpdate", E: DAY_START + ms, s: "AUSDT", U: u, u, b: [[b, "1"]], a: [] },
  });
  const result = await judge("binance", [
    { stream: "ausdt@depthSnapshot", data: { lastUpdateId: 1, bids: [["100", "1"]], asks: [["110", "1"]] } },
    depth(0, 2, "101"),
    { stream: "ausdt@bookTicker", data: { u: 3, s: "AUSDT", b: bid, B: "1", a: "110", A: "1" } },
    depth(60_000, 3, "102"),
    depth(120_000, 4, "103"),
  ]);
  expect(result.metrics).toMatchObject({ bad, judged: 1 });
});

test("quotes with no time that stay wrong are an incident, by the times of the lines around them", async () => {
  const lines = times(60, (n) => [
    {
      stream: "ausdt@depth",
      data: {
        e: "depthUpdate",
        E: DAY_START + 4000 * n,
        s: "AUSDT",
        U: n + 2,
        u: n + 2,
        b: [["100", `${n + 2}`]],
        a: [],
      },
    },
    {
      stream: "ausdt@bookTicker",
      data: { u: n + 2, s: "AUSDT", b: n >= 20 && n < 40 ? "103" : "100", B: `${n + 2}`, a: "110", A: "1" },
    },
  ]);
  const snapshot = { lastUpdateId: 1, bids: [["100", "1"]], asks: [["110", "1"]] };
  const { incidents } = await judge("binance", [{ stream: "ausdt@depthSnapshot", data: snapshot }, ...lines.flat()]);
  const span = { ts_start: 1000 * (DAY_START + 76_000) + 1, ts_end: 1000 * (DAY_START + 160_000) - 1 };
  expect(incidents.filter(({ instrument }) => instrument === "AUSDT")).toMatchObject([span, span]);
});
