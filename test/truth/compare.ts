import { byDay, receivedAt } from "../../shared/sample/archive.js";
import { query, tableGlob } from "../support/duckdb.js";

/** Holds the tables to what the made-up market did, as a researcher reads them: a day at a time, by one rule. */

const LOTS = { kalshi: 1e-2, polymarket: 1e-2, kraken: 1237e-8 };
const units = (value: number) => Math.round(value * 1e8);
const nameIn = ({ text }) => /"(?:market_ticker|symbol|product_id|asset_id|coin|s)":"([^"]+)"/.exec(text)?.[1];

function shape(levels: Iterable<[number, number]>) {
  return [...levels]
    .filter(([, size]) => size !== 0)
    .sort(([a], [b]) => a - b)
    .join(" ");
}

/** Whether an incident covers a moment, by the exchange's clock and by the recorder's. */
async function incidentsOf(canonical: string) {
  const rows = await query(
    `select instrument, affects, epoch_us(ts_start) / 1000 as start, epoch_us(ts_end) / 1000 as "end" from ${tableGlob(canonical, "incidents")}`,
  );
  return (table: string, instrument: string, line) =>
    [line.ms, receivedAt(line)].map((ms) =>
      rows.some(
        (row) =>
          (row.affects ?? table) === table &&
          (row.instrument ?? instrument) === instrument &&
          row.start <= ms &&
          ms <= row.end,
      ),
    );
}

const tradesIn = (lines) => [
  ...new Map(lines.filter(({ event }) => event.kind === "trade").map((line) => [line.event, line])).values(),
];

function countOf(keys: string[]) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

export interface Tally {
  moments: number;
  /** Wrong, and outside incidents by either clock. */
  wrong: string[];
  /** Right in the tables, and how many of those an incident covers all the same. */
  sound: number;
  covered: number;
}

function count(tally: Tally, isRight: boolean, covered: boolean[], what: string) {
  tally.moments++;
  if (isRight) tally.sound++;
  if (isRight && covered[0]) tally.covered++;
  if (!isRight && covered.includes(false))
    tally.wrong.push(`${what} (covered by exchange and receive time: ${covered})`);
}

export async function compare(canonical: string, { feed, source, lines, dates, untraceable }, promoted: string[]) {
  const coverOf = await incidentsOf(canonical);
  const names = new Map(
    lines
      .toReversed()
      .flatMap((line) =>
        line.event.kind === "change" || line.event.kind === "snapshot" ? [[line.event.listing, nameIn(line)]] : [],
      ),
  );
  const exact = ({ places }, { price, lots }): [number, number] => [
    units(price / 10 ** places),
    units(lots * (LOTS[feed] ?? 1e-4)),
  ];
  const [book, trades]: Tally[] = [0, 1].map(() => ({ moments: 0, wrong: [], sound: 0, covered: 0 }));
  const tradeRows = await query(
    `select instrument, epoch_ms(ts_event)::double as ms, price::double as price, size::double as size from ${tableGlob(canonical, "trades")}`,
  );
  // The recorder's Parquet has Kalshi's trades in whole seconds, cents and contracts.
  const isRounded = feed === "kalshi" && source === "parquet";
  const key = (instrument, ms, price, size) =>
    [instrument, ...(isRounded ? [Math.floor(ms / 1000)] : [ms, price, size])].join();
  const keyOf = (line, print) => {
    const { listing } = line.event;
    const isNo = feed === "polymarket" && nameIn(line) !== names.get(listing);
    return key(
      nameIn(line),
      print.ms,
      ...exact(listing, { ...print, price: isNo ? 10_000 - print.price : print.price }),
    );
  };
  const tradeKeys = countOf(
    tradeRows.map(({ instrument, ms, price, size }) => key(instrument, ms, units(price), units(size))),
  );
  const trueKeys = countOf(tradesIn(lines).flatMap((line) => line.event.prints.map((print) => keyOf(line, print))));

  for (const [date, own] of byDay(lines, dates[0], dates.length).filter(([date]) => promoted.includes(date))) {
    const rows = await query(
      `select instrument, action, side, price::double as price, size::double as size, source_line = 0 as opens,
       epoch_us(ts_recv) / 1000 as received from ${tableGlob(canonical, "book")} where date = '${date}' order by source_line, item`,
    );
    const books = new Map();
    // A book is looked at when all that came at one instant has been applied.
    const lastOf = new Map(
      own.filter(({ event }) => event.bids).map((line) => [`${line.event.listing.index} ${receivedAt(line)}`, line]),
    );
    let next = 0;
    for (const line of [...lastOf.values()].sort((a, b) => receivedAt(a) - receivedAt(b))) {
      for (; next < rows.length && (rows[next].opens || rows[next].received <= receivedAt(line)); next++) {
        const { instrument, action, side, price, size } = rows[next];
        if (action === "clear") books.set(instrument, { bid: new Map(), ask: new Map() });
        const levels = books.get(instrument)?.[side];
        levels?.set(units(price), units(size) + (action === "add" ? (levels.get(units(price)) ?? 0) : 0));
      }
      const { listing, bids, asks } = line.event;
      // A source with no books promises none.
      if (rows.length === 0 || untraceable.has(line.event)) continue;
      const name = names.get(listing);
      const rebuilt = books.get(name);
      const isRight =
        !!rebuilt &&
        [
          [rebuilt.bid, bids],
          [rebuilt.ask, asks],
        ].every(([ours, theirs]) => shape(ours) === shape(theirs.map((level) => exact(listing, level))));
      count(book, isRight, coverOf("book", name, line), `the book of ${name} at ${new Date(line.ms).toISOString()}`);
    }

    for (const line of tradesIn(own)) {
      for (const print of line.event.prints) {
        const found = tradeKeys.get(keyOf(line, print)) ?? 0;
        const what = `the trade of ${nameIn(line)} at ${new Date(print.ms).toISOString()} is there ${found} times`;
        const made = trueKeys.get(keyOf(line, print));
        count(trades, found === made, found > made ? [false] : coverOf("trades", nameIn(line), line), what);
      }
    }
  }
  return { book, trades };
}
