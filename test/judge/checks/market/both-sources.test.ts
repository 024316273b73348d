import { expect, test } from "vitest";
import { judge } from "../../../../shared/index.js";
import { convertedDay } from "../../../input/recorders/ssmd/sample-day.js";
import { renumbered } from "../../../sample/day.js";
import { resultOf } from "../../../support/judge.js";

const editing = (type, every, change) => (lines) => {
  let seen = 0;
  return renumbered(lines.flatMap((line) => (line.type === type && ++seen % every === 0 ? change(line) : [line])));
};
const replacing = (pattern, text) => (line) => [{ ...line, text: line.text.replace(pattern, text) }];

test.each([
  ["book_integrity", "polymarket", editing("price_change", 3, () => [])],
  ["field_sanity", "polymarket", editing("last_trade_price", 9, replacing('"price":"0', '"price":"4'))],
  ["trades_vs_quotes", "kraken-futures", editing("trade", 4, replacing('"price":', '"price":90'))],
  ["price_spikes", "kraken-futures", editing("trade", 40, replacing('"price":', '"price":90'))],
] as const)("%s finds the same faults in a %s day's Parquet as in its lines", async (check, feed, edit) => {
  // The recorder converts no books but those of Polymarket, and their tops would be quotes in the lines alone.
  const converted = (lines) => lines.filter(({ type }) => feed === "polymarket" || !type.startsWith("book"));
  const { folder } = await convertedDay({ feed, edit: (lines) => edit(converted(lines)), keepLines: true });
  const fromLines = resultOf(await judge(folder, { source: "jsonl", threads: 0 }), check);
  const fromParquet = resultOf(await judge(folder, { source: "parquet", threads: 0 }), check);
  expect(fromLines.metrics.bad).toBeGreaterThan(0);
  expect([fromParquet.status, fromParquet.metrics.bad]).toEqual([fromLines.status, fromLines.metrics.bad]);
  expect(fromParquet.samples[0]).toMatchObject({
    file: expect.stringMatching(/\.parquet$/),
    detail: fromLines.samples[0].detail,
  });
});
