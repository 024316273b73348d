import { receivedAt } from "../../shared/sample/archive.js";
import type { Level, Listing, MarketEvent } from "../../shared/sample/events.js";
import type { SampleLine } from "../sample/day.js";
import { query, tableGlob } from "../support/duckdb.js";

/** Holds the tables to what the made-up market did, as a researcher reads them: a day at a time, by one rule. */

export interface Schedule {
  feed: string;
  /** How it was recorded. */
  source: string;
  faults: readonly string[];
  dates: string[];
  /** All that the venue sent, heard or not. */
  lines: SampleLine[];
  hasReceiveTimes: boolean;
  /** Changes whose loss nothing could show. */
  untraceable?: Set<MarketEvent>;
}

export interface Tally {
  moments: number;
  /** Wrong, and outside incidents by either clock. */
  wrong: string[];
  /** Right in the tables, and how many of those an incident covers all the same. */
  sound: number;
  covered: number;
  /** The moments that are right and outside incidents, by their number. */
  usable: Set<number>;
  /** For each reason that incidents give, the sound moments that it covers. */
  reasons: Record<string, number>;
}

const LOTS = { kalshi: 1e-2, polymarket: 1e-2, kraken: 1237e-8 };
const units = (value: number) => Math.round(value * 1e8);
const nameIn = ({ text }) => /"(?:market_ticker|symbol|product_id|asset_id|coin|s)":"([^"]+)"/.exec(text)?.[1];
const iso = (ms: number) => new Date(ms).toISOString();

const exact = (feed: string, { places }: Listing, { price, lots }: Level): [number, number] => [
  units(price / 10 ** places),
  units(lots * (LOTS[feed] ?? 1e-4)),
];

/** Counts moments of one table. One that is wrong must lie in an incident by the exchange's clock and the recorder's. */
async function openTally(canonical: string, table: string, { hasReceiveTimes }: Schedule) {
  const incidents = await query(
    `select instrument, "check", epoch_us(ts_start) / 1000 as start, epoch_us(ts_end) / 1000 as "end"
     from ${tableGlob(canonical, "incidents")} where coalesce(affects, '${table}') = '${table}'`,
  );
  const tally: Tally = { moments: 0, wrong: [], sound: 0, covered: 0, usable: new Set(), reasons: {} };
  function count(line: SampleLine, name: string, fault: string | undefined, isExcused = true): void {
    const [byExchange, byRecorder] = [line.ms, hasReceiveTimes ? receivedAt(line) : line.ms].map((ms) =>
      incidents.find(({ instrument, start, end }) => start <= ms && ms <= end && (instrument ?? name) === name),
    );
    tally.moments++;
    if (!fault) tally.sound++;
    if (!fault && !byExchange) tally.usable.add(tally.moments);
    if (!fault && byExchange) {
      tally.covered++;
      tally.reasons[byExchange.check] = (tally.reasons[byExchange.check] ?? 0) + 1;
    }
    if (fault && !(isExcused && byExchange && byRecorder)) {
      const covered = `covered by exchange time: ${!!byExchange}, by receive time ${iso(receivedAt(line))}: ${!!byRecorder}`;
      tally.wrong.push(`${table} of ${name.slice(0, 24)} at ${iso(line.ms)} ${fault} (${covered})`);
    }
  }
  return { tally, count };
}

/** One instrument's book, rebuilt up to an exchange time. Each day starts from nothing. */
class Replay {
  readonly rows = [];
  private next = 0;
  private sides: Record<string, Map<number, number>> | undefined;

  /** Rows with no time, such as a day's opening or Kalshi's snapshots, count from the next row that has one. */
  advance(ms: number): void {
    const { rows } = this;
    for (let ahead = this.next; ahead < rows.length && !(rows[ahead].ms > ms); ahead++)
      while (rows[ahead].ms !== null && this.next <= ahead) this.apply(this.next++);
  }

  has(side: string, levels: [number, number][]): boolean {
    const ours = this.sides?.[side];
    return ours?.size === levels.length && levels.every(([price, size]) => ours.get(price) === size);
  }

  private apply(at: number): void {
    const { action, side, price, size, date } = this.rows[at];
    if (date !== this.rows[at - 1]?.date) this.sides = undefined;
    if (action === "clear") this.sides = { bid: new Map(), ask: new Map() };
    const levels = this.sides?.[side];
    const total = units(size) + (action === "add" ? (levels?.get(units(price)) ?? 0) : 0);
    if (total === 0) levels?.delete(units(price));
    else levels?.set(units(price), total);
  }
}

async function compareBooks(canonical: string, schedule: Schedule, names: Map<number, string>): Promise<Tally> {
  const { feed, lines, untraceable } = schedule;
  const { tally, count } = await openTally(canonical, "book", schedule);
  const rows = await query(
    `select instrument, date::text as date, action, side, price::double as price, size::double as size,
     if(source_line = 0, null, epoch_ms(ts_event))::double as ms from ${tableGlob(canonical, "book")} order by date, source_line, item`,
  );
  // A source with no books promises none.
  if (rows.length === 0) return tally;
  const replays = new Map([...names.values()].map((name) => [name, new Replay()]));
  for (const row of rows) replays.get(row.instrument)?.rows.push(row);
  // A fill sends Polymarket's book whole. A book is looked at when all of one millisecond has been applied.
  const changes = lines.filter(
    ({ event }) =>
      event.kind === "change" || (feed === "polymarket" && event.kind === "snapshot" && event.changed === event.ms),
  );
  const moments = new Map(changes.map((line) => [`${line.event.listing.index} ${line.ms}`, line]));
  for (const line of moments.values()) {
    const { listing, bids, asks } = line.event;
    if (untraceable?.has(line.event)) continue;
    const name = names.get(listing.index);
    const replay = replays.get(name);
    replay.advance(line.ms);
    const has = (side: string, levels: Level[]) =>
      replay.has(
        side,
        levels.map((level) => exact(feed, listing, level)),
      );
    count(line, name, has("bid", bids) && has("ask", asks) ? undefined : "is wrong");
  }
  return tally;
}

function countOf(keys: string[]): Map<string, number> {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

async function compareTrades(canonical: string, schedule: Schedule, names: Map<number, string>): Promise<Tally> {
  const { feed, source, lines } = schedule;
  const { tally, count } = await openTally(canonical, "trades", schedule);
  const rows = await query(
    `select instrument, epoch_ms(ts_event)::double as ms, price::double as price, size::double as size from ${tableGlob(canonical, "trades")}`,
  );
  // The recorder's Parquet has Kalshi's trades in whole seconds, cents and contracts.
  const isRounded = feed === "kalshi" && source === "parquet";
  const key = (instrument, ms, price, size) =>
    [instrument, ...(isRounded ? [Math.floor(ms / 1000)] : [ms, price, size])].join();
  const takers = new Map(lines.filter(({ event }) => event.kind === "trade").map((line) => [line.event, line]));
  const trades = [...takers.values()].flatMap((line) => {
    const { listing, prints } = line.event;
    const name = nameIn(line);
    const isNo = feed === "polymarket" && name !== names.get(listing.index);
    return prints.map(({ ms, price, lots }) => ({
      line,
      name,
      key: key(name, ms, ...exact(feed, listing, { lots, price: isNo ? 10_000 - price : price })),
    }));
  });
  const found = countOf(rows.map(({ instrument, ms, price, size }) => key(instrument, ms, units(price), units(size))));
  const made = countOf(trades.map(({ key }) => key));
  for (const { line, name, key } of trades) {
    const times = found.get(key) ?? 0;
    count(line, name, times === made.get(key) ? undefined : `is there ${times} times`, times < made.get(key));
  }
  // ssmd's sample days replay trades that none of their lines has live.
  const replayed = new Set(
    lines.flatMap(({ event }) => (event.kind === "replay" ? event.prints.map(({ ms }) => ms) : [])),
  );
  const from = lines[0].ms + 5000;
  for (const { instrument, ms, price, size } of rows)
    if (ms > from && !replayed.has(ms) && !made.has(key(instrument, ms, units(price), units(size))))
      tally.wrong.push(`trades of ${instrument} at ${iso(ms)} has one that never happened`);
  return tally;
}

export async function compare(canonical: string, schedule: Schedule): Promise<Record<"book" | "trades", Tally>> {
  const names = new Map<number, string>();
  for (const line of schedule.lines) {
    const { kind, listing } = line.event;
    if ((kind === "change" || kind === "snapshot") && !names.has(listing.index)) names.set(listing.index, nameIn(line));
  }
  return {
    book: await compareBooks(canonical, schedule, names),
    trades: await compareTrades(canonical, schedule, names),
  };
}
