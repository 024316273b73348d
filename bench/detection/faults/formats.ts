import { copyFileSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { MANIFEST } from "../../../shared/input/listing/files.js";
import { below } from "../../../shared/sample/random.js";
import type { SampleLine } from "../../../test/sample/day.js";
import { DAY_MS } from "../../../test/sample/plan.js";
import { type Fault, inFiles, inLines, scattered, toTheEnd } from "../fault.js";
import { DATE } from "../judge.js";
import { dataLines, quoteLines, tradeLines } from "./targets.js";

const PRICE = /"(yes_price_dollars|price|px|p)":[^,}]+/g;

/** The first price of a quote that lists its sides is the bid's. */
const BID = /"(yes_bid_dollars|best_bid|bid1Price|bid|b|px)":([^,}]+)/;

const rewritten = (edit: (line: SampleLine) => string) => () => (line: SampleLine) => ({ ...line, text: edit(line) });

/** Lines and files that are no longer what the venue and the recorder promise. */
export const FORMAT_FAULTS: Fault[] = [
  {
    name: "Lines cut short",
    of: "lines",
    inject: inLines(
      dataLines,
      scattered,
      rewritten(({ text }) => text.slice(0, text.length >> 1)),
    ),
  },
  {
    name: "Zero for a trade's price",
    of: "trades",
    inject: inLines(
      tradeLines,
      scattered,
      rewritten(({ text }) => text.replace(PRICE, (field) => field.replace(/\d[\d.e-]*/, "0"))),
    ),
  },
  {
    name: "Null for a trade's price",
    of: "trades",
    inject: inLines(
      tradeLines,
      scattered,
      rewritten(({ text }) => text.replace(PRICE, '"$1":null')),
    ),
  },
  {
    name: "A field renamed",
    of: "trades, to the day's end",
    inject: inLines(
      tradeLines,
      toTheEnd,
      rewritten(({ text }) => text.replace(PRICE, (field) => `"new_${field.slice(1)}`)),
    ),
  },
  {
    name: "The bid renamed",
    of: "quotes, to the day's end",
    inject: inLines(
      quoteLines,
      toTheEnd,
      rewritten(({ text }) => text.replace(BID, '"new_$1":$2')),
    ),
  },
  {
    name: "A bid with a size and no price",
    of: "quotes",
    inject: inLines(
      (line) => quoteLines(line) && /_size|_q|Size|"B"|"sz"/.test(line.text),
      scattered,
      rewritten(({ text }) => text.replace(BID, '"$1":null')),
    ),
  },
  {
    name: "A message type renamed",
    of: "trades, to the day's end",
    inject: inLines(
      tradeLines,
      toTheEnd,
      rewritten(({ text, type }) => text.replace(new RegExp(`${type}(?=[".])`, "g"), "$&_v2")),
    ),
  },
  { name: "Files missing", of: "files", inject: inFiles((path) => rmSync(path)) },
  {
    name: "Files copied",
    of: "files",
    inject: inFiles((path) => copyFileSync(path, path.replace(".jsonl", " copy.jsonl"))),
  },
  {
    name: "A manifest's window outside its date",
    of: "the window",
    inject: ({ lines }, { rate }) => ({
      lines,
      damage([first]) {
        const path = join(dirname(first), MANIFEST);
        const [start, end] = [rate, 1 + rate].map((days) => new Date(Date.parse(DATE) + days * DAY_MS));
        writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), window: { start, end } }));
      },
    }),
  },
  { name: "Files cut short", of: "files", inject: inFiles((path) => truncateSync(path, statSync(path).size >> 1)) },
  {
    name: "A flipped bit",
    of: "files",
    inject: inFiles((path, random) => {
      const bytes = readFileSync(path);
      bytes[(bytes.length >> 1) + below(random, bytes.length >> 2)] ^= 1;
      writeFileSync(path, bytes);
    }),
  },
  {
    name: "Files rewritten without their last line",
    of: "files",
    inject: inFiles((path) => {
      const text = gunzipSync(readFileSync(path));
      writeFileSync(path, gzipSync(text.subarray(0, text.lastIndexOf("\n", -2) + 1), { level: 0 }));
    }),
  },
];
