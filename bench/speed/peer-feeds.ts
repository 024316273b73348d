/** How the DuckDB peer reads each feed: the keys that it parses, and its tables as selections from those lines. */

export interface PeerFeed {
  keys: Record<string, string>;
  /** Each gives `instrument` and `ts`, and then its own columns. A trade may give `id`, and `seq` within `scope`. */
  tables: Partial<Record<"trades" | "quotes" | "book", readonly string[]>>;
}

/** The widest decimal that DuckDB keeps in 64 bits, which is much the quicker. It is widened on the way out. */
const NARROW = "decimal(18,9)";
const WIDE = "decimal(28,12)";

const typed = (type: string, names: string): Record<string, string> =>
  Object.fromEntries(names.split(" ").map((name) => [name, type]));

const struct = (...parts: Record<string, string>[]): string =>
  `struct(${parts.flatMap(Object.entries).map(([name, type]) => `"${name}" ${type}`)})`;

const LEVELS = `${struct(typed(NARROW, "price size"))}[]`;
const KRAKEN_LEVELS = `${struct(typed(NARROW, "price qty"))}[]`;
const FUTURES_STATISTICS =
  "volume volumeQuote open high low change index markPrice openInterest funding_rate funding_rate_prediction";
const TOKEN = "asset_id instrument, epoch_ms(timestamp) ts, market";

const BY_FEED = {
  kalshi: {
    keys: {
      type: "varchar",
      seq: "bigint",
      _shard_id: "int",
      msg: struct(
        typed("varchar", "market_ticker trade_id taker_side"),
        typed("bigint", "ts_ms"),
        typed(NARROW, "yes_price_dollars count_fp price_dollars yes_bid_dollars yes_ask_dollars"),
        typed(NARROW, "yes_bid_size_fp yes_ask_size_fp"),
        typed("double", "volume_fp open_interest_fp"),
      ),
    },
    tables: {
      trades: [
        `msg.market_ticker instrument, epoch_ms(msg.ts_ms) ts, msg.yes_price_dollars price, msg.count_fp size,
          msg.taker_side side, msg.trade_id id, seq, _shard_id as scope from lines where type = 'trade'`,
      ],
      quotes: [
        `msg.market_ticker instrument, epoch_ms(msg.ts_ms) ts, nullif(msg.yes_bid_dollars, 0) bid,
          nullif(msg.yes_ask_dollars, 1) ask, msg.yes_bid_size_fp, msg.yes_ask_size_fp, msg.price_dollars, msg.volume_fp,
          msg.open_interest_fp from lines where type = 'ticker'`,
      ],
    },
  },
  kraken: {
    keys: {
      channel: "varchar",
      data: `${struct(
        { symbol: "varchar", side: "varchar", trade_id: "bigint", timestamp: "timestamp" },
        typed(NARROW, "price bid ask last"),
        typed(WIDE, "qty bid_qty ask_qty"),
        typed("double", "volume vwap high low change change_pct"),
      )}[]`,
    },
    tables: {
      trades: [
        `e.symbol instrument, e.timestamp ts, e.price, e.qty size, e.side, e.trade_id::varchar id, e.trade_id seq,
          e.symbol as scope from (select n, received, unnest(data) e from lines where channel = 'trade')`,
      ],
      quotes: [
        `e.symbol instrument, received ts, e.bid, e.ask, e.bid_qty, e.ask_qty, e.last, e.volume, e.vwap, e.high, e.low,
          e.change, e.change_pct from (select n, received, unnest(data) e from lines where channel = 'ticker')`,
      ],
    },
  },
  "kraken-futures": {
    keys: {
      ...typed("varchar", "feed product_id uid side"),
      ...typed("bigint", "seq time next_funding_rate_time"),
      ...typed(NARROW, "price qty bid ask bid_size ask_size last"),
      ...typed("double", FUTURES_STATISTICS),
    },
    tables: {
      trades: [
        `product_id instrument, epoch_ms(time) ts, price, qty size, side, uid id, seq, product_id as scope
          from lines where feed = 'trade' and uid is not null`,
      ],
      quotes: [
        `product_id instrument, epoch_ms(time) ts, bid, ask, bid_size, ask_size, "last", next_funding_rate_time,
          "${FUTURES_STATISTICS.replaceAll(" ", '", "')}" from lines where feed = 'ticker' and time is not null`,
      ],
    },
  },
  polymarket: {
    keys: {
      ...typed("varchar", "event_type market asset_id side"),
      ...typed(NARROW, "price size best_bid best_ask"),
      ...typed(LEVELS, "bids asks"),
      timestamp: "bigint",
      price_changes: `${struct(typed("varchar", "asset_id side"), typed(NARROW, "price size best_bid best_ask"))}[]`,
    },
    tables: {
      trades: [`${TOKEN}, price, size, side from lines where event_type = 'last_trade_price'`],
      quotes: [`${TOKEN}, best_bid bid, best_ask ask from lines where event_type = 'best_bid_ask'`],
      book: [
        `e.${TOKEN}, e.side, e.price, e.size, e.best_bid bid, e.best_ask ask
          from (select n, received, timestamp, market, unnest(price_changes) e from lines where event_type = 'price_change')`,
        ...Object.entries({ BUY: "bids", SELL: "asks" }).map(
          ([side, list]) => `${TOKEN}, '${side}', e.price, e.size, null, null
            from (select n, received, timestamp, market, asset_id, unnest(${list}) e from lines where event_type = 'book')`,
        ),
      ],
    },
  },
} as const satisfies Record<string, PeerFeed>;

const { kalshi, kraken } = BY_FEED;

/** The same feeds on days that are mostly book updates. */
export const PEER_FEEDS = {
  ...BY_FEED,
  "kalshi-books": {
    keys: { ...kalshi.keys, msg: kalshi.keys.msg.replace("(", `(side varchar, delta_fp ${NARROW}, `) },
    tables: {
      ...kalshi.tables,
      book: [
        `msg.market_ticker instrument, epoch_ms(msg.ts_ms) ts, msg.side, msg.price_dollars price, msg.delta_fp size,
          null bid, null ask from lines where type = 'orderbook_delta'`,
      ],
    },
  },
  "kraken-books": {
    keys: { ...kraken.keys, data: kraken.keys.data.replace("(", `(bids ${KRAKEN_LEVELS}, asks ${KRAKEN_LEVELS}, `) },
    tables: {
      ...kraken.tables,
      book: ["bids", "asks"].map(
        (side) => `symbol instrument, timestamp ts, '${side}' side, e.price, e.qty size, null bid, null ask
          from (select n, received, data[1].symbol as symbol, data[1].timestamp as timestamp, unnest(data[1].${side}) e from lines where channel = 'book')`,
      ),
    },
  },
} satisfies Record<string, PeerFeed>;

export type RacedFeed = keyof typeof PEER_FEEDS;
