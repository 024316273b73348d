import { expect, test } from "vitest";
import { FAULTS } from "../../bench/detection/faults/index.js";
import { falseAlarms, healthyDay } from "../../bench/detection/healthy.js";
import { controlDay, descend, trial } from "../../bench/detection/trial.js";
import { SAMPLE_FEEDS } from "../sample/dialects.js";

const named = (name) => FAULTS.find((fault) => fault.name === name);

test.each([
  ["kalshi", "Trade prices at ten times their scale", 0.03, "field_sanity"],
  ["kalshi", "Trade sizes at a hundred times their scale", 0.3, "trades_vs_volume"],
  ["kraken-futures", "48 instruments of fifty fall silent", 0.3, "instrument_silence"],
  ["polymarket", "Two connectors at once", 0.3, "repeated_messages"],
  ["kalshi", "The maker's side given as the taker's", 0.3, "taker_sides"],
  ["kalshi", "One instrument's ticker frozen", 0.9, "quotes_vs_book"],
  ["kraken", "Book updates lost before the recorder", 0.3, "book_integrity"],
  ["kraken", "Stray prints, 30% or 30 cents off", 0, "price_spikes"],
  ["kraken-futures", "One instrument of fifty trades 15% or 15 cents off", 0.9, "trades_vs_quotes"],
  ["kraken-futures", "The trade channel dies", 0.3, "channel_silence"],
  ["polymarket", "Bid and ask swapped", 0, "crossed_quotes"],
  ["polymarket", "Exchange times an hour ahead", 0.03, "clock_skew"],
  ["binance", "Trades lost before the recorder", 0.3, "exchange_seq_gaps"],
  ["binance", "A flipped bit", 0, "file_integrity"],
])("%s: %s, at a rate of %d, is caught by %s", async (feed, name, rate, check) => {
  const result = await trial(named(name), await controlDay(feed, 1), rate);
  expect(result).toMatchObject({ isCaught: true, checks: expect.arrayContaining([check]) });
});

test.each(SAMPLE_FEEDS.map((feed, at) => [feed, 101 + at]))("a healthy %s day is green", async (feed, seed) => {
  expect(await falseAlarms(healthyDay(feed, seed, 30_000))).toEqual([]);
});

test("a finding that the day has without the fault is no catch", async () => {
  const day = await controlDay("kraken", 1);
  const fault = named("Lines redelivered");
  const { worse: found } = await trial(fault, day, 0.9);
  expect(found).not.toEqual([]);
  expect(await trial(fault, { ...day, found }, 0.9)).toMatchObject({ worse: [], isCaught: false });
});

test("the ladder gives the rates at which a day first warns and is first held", async () => {
  const outcome = await descend(named("Bid and ask swapped"), [await controlDay("binance", 1)]);
  expect(outcome).toEqual({ caught: 0, held: 0.03, checks: ["crossed_quotes"], missedAtTop: false, applies: true });
});
