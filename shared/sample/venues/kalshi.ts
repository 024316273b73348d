import type { Dialect, Frame, SampleVenue, Style } from "../dialect.js";
import type { Level, LevelChange, Listing } from "../events.js";
import { type Random, seeded, uuid } from "../random.js";
import { fixed, isoMicros } from "../text.js";

const DOLLAR = 10_000;
const SID = { ticker: 1, trade: 2, orderbook_delta: 3, market_lifecycle_v2: 4 };

const tickerOf = ({ index }: Listing): string => `KXBTCD-26JUL-T${60_000 + 250 * index}`;

function dialect({ realistic, older, newer }: Style, random: Random): Dialect {
  /** By shard, then by subscription. */
  const sequences: number[][] = [];
  const ids: string[] = [];
  const envelope = (type: string, { shard }: Listing, head: string, body: string): Frame => ({
    type,
    text: `{"type":"${type}",${head},"msg":{${body}},"_shard_id":${shard}}`,
  });
  const numbered = (sid: number, { shard }: Listing): string => {
    sequences[shard] ??= [];
    sequences[shard][sid] = (sequences[shard][sid] ?? 0) + 1;
    return `"sid":${sid},"seq":${sequences[shard][sid]}`;
  };
  const frame = (type: string, sid: number, listing: Listing, body: string): Frame => {
    if (realistic) ids[listing.index] ??= `"market_id":"${uuid(seeded(listing.index))}",`;
    const head = sid === SID.ticker ? `"sid":${sid}` : numbered(sid, listing);
    return envelope(type, listing, head, `"market_ticker":"${tickerOf(listing)}",${ids[listing.index] ?? ""}${body}`);
  };

  // The older format has whole cents, whole contracts and whole seconds.
  const dollars = (price: number): string => (older ? String(Math.round(price / 100)) : `"${fixed(price, 4)}"`);
  const contracts = (lots: number): string => (older ? String(lots) : `"${fixed(lots, 2)}"`);
  const price = (key: string, value: number): string => `"${key}${older ? "" : "_dollars"}":${dollars(value)}`;
  const size = (key: string, lots: number): string => `"${key}${older ? "" : "_fp"}":${contracts(lots)}`;
  const time = (ms: number): string => `"ts":${Math.floor(ms / 1000)}${older ? "" : `,"ts_ms":${ms}`}`;

  /** Both sides are bids: one for YES and one for NO. */
  const asBid = (isBid: boolean, level: Level): number => (isBid || newer ? level.price : DOLLAR - level.price);
  const side = (isBid: boolean, levels: readonly Level[]): string[] => {
    const pairs = levels.map((level) => `[${dollars(asBid(isBid, level))},${contracts(level.lots)}]`).reverse();
    return pairs.length > 0 ? [`"${isBid ? "yes" : "no"}${older ? "" : "_dollars_fp"}":[${pairs}]`] : [];
  };
  /** New orders can be told before those that they displace, which crosses the book within one timestamp. */
  const ordered = (levels: readonly LevelChange[]): readonly LevelChange[] =>
    realistic && random() < 0.01
      ? levels.toSorted((a, b) => Math.sign(a.lotsBefore) - Math.sign(b.lotsBefore))
      : levels;

  return {
    connect({ listing }) {
      sequences[listing.shard] = [];
      return Object.entries(SID).map(([channel, sid]) =>
        envelope("subscribed", listing, `"id":${sid}`, `"channel":"${channel}","sid":${sid}`),
      );
    },
    aside({ listing, ms }) {
      const ticker = `"${tickerOf(listing)}"`;
      if (random() < 0.5)
        return [envelope("ok", listing, `"id":9,${numbered(SID.trade, listing)}`, `"market_tickers":[${ticker}]`)];
      const body = `"event_type":"close_date_updated","close_ts":${Math.floor(ms / 1000) + 7 * 86_400}`;
      return [frame("market_lifecycle_v2", SID.market_lifecycle_v2, listing, body)];
    },
    snapshot: ({ listing, bids, asks }) => [
      frame(
        "orderbook_snapshot",
        SID.orderbook_delta,
        listing,
        [...side(true, bids), ...side(false, asks)].join() || `"yes":[]`,
      ),
    ],
    change({ listing, levels, ms }) {
      const when = realistic ? `"ts":"${isoMicros(ms)}"${older ? "" : `,"ts_ms":${ms}`}` : time(ms);
      return ordered(levels).map((level) => {
        const amounts = `${price("price", asBid(level.isBid, level))},${size("delta", level.lots - level.lotsBefore)}`;
        const body = `${amounts},"side":"${level.isBid ? "yes" : "no"}",${when}`;
        return frame("orderbook_delta", SID.orderbook_delta, listing, body);
      });
    },
    quote({ listing, bid, ask, last, volume, ms }) {
      const noAsk = older ? 0 : DOLLAR;
      const prices = `${price("price", last)},${price("yes_bid", bid?.price ?? 0)},${price("yes_ask", ask?.price ?? noAsk)}`;
      const totals = `${size("volume", volume)},${size("open_interest", Math.floor(volume / 4))}`;
      const sizes = older ? "" : `${size("yes_bid_size", bid?.lots ?? 0)},${size("yes_ask_size", ask?.lots ?? 0)},`;
      return [frame("ticker", SID.ticker, listing, `${prices},${totals},${sizes}${time(ms)}`)];
    },
    trade: ({ listing, prints }) =>
      prints.map((print) => {
        const amounts = `${price("yes_price", print.price)},${price("no_price", DOLLAR - print.price)},${size("count", print.lots)}`;
        const body = `"trade_id":"${uuid(seeded(print.key))}",${amounts},"taker_side":"${print.buys ? "yes" : "no"}"`;
        return frame("trade", SID.trade, listing, `${body},${time(print.ms)}`);
      }),
  };
}

export const kalshi: SampleVenue = { predictionMarket: true, quotes: "each second", shards: 2, dialect };
