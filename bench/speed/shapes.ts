import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { CLI, measure, median, peak, rounded } from "../measure.js";
import { type DayShape, makeDay, rawFilesOf } from "./days.js";

type Order = (keys: string[]) => string[];

/** Kalshi's prices are strings, so its frames lose nothing in JSON.parse. */
const reordered = (order: Order) => (frame: string) =>
  JSON.stringify(JSON.parse(frame), (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(order(Object.keys(value)).map((key) => [key, value[key]]))
      : value,
  );

const shuffled: Order = (keys) =>
  keys
    .map((key) => ({ key, place: Math.random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ key }) => key);

let frames = 0;

/** Each of ten fields is null half of the time. */
const withNulls = (frame: string): string =>
  frame.replace(
    /"(market_id|price_dollars|\w+_size_fp|volume_fp|\w*open_interest\w*|dollar_volume|sid|ts)":("[^"]*"|\d+)/g,
    (member, key) => (frame.includes('"ticker"') && Math.random() < 0.5 ? `"${key}":null` : member),
  );

/** Each is held against the first. */
const SHAPES: Record<string, DayShape> = {
  plain: { feed: "kalshi" },
  "keys reversed": { feed: "kalshi", restyle: reordered((keys) => keys.reverse()) },
  "keys shuffled in each line": { feed: "kalshi", restyle: reordered(shuffled) },
  spaces: { feed: "kalshi", restyle: (frame) => frame.replaceAll('":', '": ').replaceAll(',"', ', "') },
  "extra fields": { feed: "kalshi", restyle: (frame) => `{"trace":{"hop":[1,2],"note":"a\\"b"},${frame.slice(1)}` },
  "a key of 1,000 names": { feed: "kalshi", restyle: (frame) => `{"x${frames++ % 1000}":1,${frame.slice(1)}` },
  "ten fields sometimes null": { feed: "kalshi", restyle: withNulls },
  "one file": { feed: "kalshi", rotationMinutes: 1440 },
  "50,000 instruments": { feed: "kalshi", instruments: 50_000 },
  "bursty, with books": { feed: "kalshi", realistic: true },
  "Kraken books with checksums": { feed: "kraken", realistic: true },
  "books 1,000 deep": { feed: "kraken", realistic: true, depth: 1000, instruments: 20 },
};

/** Times `check` on days that are not like the raced ones. */
export function shapes(lines: number, runs: number): void {
  const rows: Record<string, object> = {};
  let plain: number | undefined;
  for (const [name, shape] of Object.entries(SHAPES)) {
    const day = makeDay(name.replace(/\W+/g, "-"), { lines, ...shape });
    const mb = rawFilesOf(day).reduce((sum, file) => sum + gunzipSync(readFileSync(file)).length / 1e6, 0);
    const timed = Array.from({ length: runs }, () => measure([CLI, "check", day.folder]));
    const speed = mb / median(timed).seconds;
    plain ??= speed;
    rows[name] = {
      s: rounded(median(timed).seconds),
      MB: peak(timed),
      "raw MB/s": Math.round(speed),
      share: rounded(speed / plain),
    };
  }
  console.table(rows);
}
