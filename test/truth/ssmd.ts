import { readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { CONVERSIONS } from "../../bench/parquet/conversions.js";
import { convertDay } from "../../bench/parquet/convert.js";
import { archive, byDay, receivedAt } from "../../shared/sample/archive.js";
import { below, seeded } from "../../shared/sample/random.js";
import { asPublished } from "../input/recorders/ssmd/sample-day.js";
import { recorded, renumbered, sampleEvents } from "../sample/day.js";
import { SAMPLE_FEEDS } from "../sample/dialects.js";
import { DAY_MS } from "../sample/plan.js";
import { DATE, DAY_START } from "../support/dataset.js";
import { query } from "../support/duckdb.js";
import type { Schedule } from "./compare.js";

/** One seed's recording by ssmd: days on one connection, damaged in the ways that recorders and networks damage them. */

const FAULTS = ["loss", "burst", "midnight", "repeat", "redelivery", "cut", "upstream", "outage", "file", "torn"];
const DAYS = 2;

/** Without numbers of its own, a venue's loss before the recorder leaves no trace. */
const NUMBERED = SAMPLE_FEEDS.filter((feed) => feed !== "polymarket" && feed !== "hyperliquid");

export async function recordSsmd(seed: number, workRoot: string): Promise<Schedule> {
  const root = join(workRoot, "raw");
  const random = seeded(seed);
  const pick = (items) => items[below(random, items.length)];
  const feed = SAMPLE_FEEDS[seed % SAMPLE_FEEDS.length];
  const source = feed in CONVERSIONS && Math.floor(seed / SAMPLE_FEEDS.length) % 3 === 1 ? "parquet" : "jsonl";
  const options = { feed, date: DATE, days: DAYS, seed, lines: 1200, instruments: 4, realistic: true };
  const faults = Array.from({ length: 1 + below(random, 3) }, () => pick(FAULTS));
  const events = sampleEvents(options);

  let heard = events;
  const reconnects = events.filter(({ kind, ms }) => kind === "connect" && ms > DAY_START);
  if (faults.includes("outage") && reconnects.length > 0) {
    const { ms: end, listing } = pick(reconnects);
    const start = end - (1 + below(random, 30)) * 60_000;
    heard = events.filter(
      (event) =>
        event.kind === "connect" || event.listing.shard !== listing.shard || event.ms < start || event.ms >= end,
    );
  }
  let lines = recorded(heard, options);
  if (source === "parquet") lines = asPublished(lines);
  const untraceable = new Set();
  // Binance's connector publishes no books.
  const changes = lines.filter(({ event }) => event.kind === "change");
  if (faults.includes("upstream") && NUMBERED.includes(feed) && changes.length > 0) {
    const lost = pick(changes);
    // If the next update sets the same level, nothing shows that this one was ever sent.
    untraceable.add(lost.event);
    lines = renumbered(lines.filter((line) => line !== lost));
  }

  // Nothing follows the last day's last lines to show their loss, and nothing comes before the first day's first.
  const margin = Math.min(100, Math.floor(lines.length / 6));
  const somewhere = () => margin + below(random, lines.length - 4 * margin);
  for (const fault of faults) {
    const at = somewhere();
    const midnight = lines.findIndex((line) => receivedAt(line) >= DAY_START + DAY_MS);
    const again = (count, to) =>
      lines.slice(Math.max(0, to - count), to).map((line) => ({ ...line, latency: receivedAt(lines[to]) - line.ms }));
    if (fault === "loss") lines.splice(at, 1);
    if (fault === "burst") lines.splice(at, 2 + below(random, 40));
    if (fault === "midnight") lines.splice(midnight - below(random, 10), 1 + below(random, 20));
    if (fault === "repeat") lines.splice(at, 0, lines[at]);
    if (fault === "cut") lines[at] = { ...lines[at], text: lines[at].text.slice(0, 20) };
    if (fault === "redelivery") {
      const to = pick([at, midnight]);
      lines.splice(to, 0, ...again(1 + below(random, 40), to));
    }
  }

  const days = byDay(lines, DATE, DAYS);
  const folders = days.map(([date, own]) => archive(own, { root, feed, date, gzipLevel: 1 }));
  for (const fault of faults.filter((one) => one === "file" || one === "torn")) {
    const folder = pick(folders);
    const path = join(folder, pick(readdirSync(folder).filter((name) => name.endsWith(".gz"))));
    // The converter reads whole files only.
    if (fault === "file" || source === "parquet") rmSync(path);
    else truncateSync(path, statSync(path).size >> 1);
  }
  if (source === "parquet") {
    for (const [index, [date]] of days.entries()) await convertDay(query, folders[index], { feed, date });
  }
  return {
    feed,
    source,
    faults,
    hasReceiveTimes: true,
    untraceable,
    lines: recorded(events, options),
    dates: days.map(([date]) => date),
  };
}
