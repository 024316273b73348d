import type { Dialect, Frame, SampleVenue } from "../../../shared/sample/dialect.js";
import type { Level, Listing } from "../../../shared/sample/events.js";
import { isoMicros, shortest } from "../../../shared/sample/text.js";

const FIRST_TRADE = 830_000_000;

const product = ({ index }: Listing): string => `"product_id":"C${index}-USD"`;
const price = ({ places }: Listing, value = 0): string => `"${shortest(value, places)}"`;
const qty = (lots = 0): string => `"${shortest(lots, 4)}"`;

function dialect(): Dialect {
  let counter = 5_000_000;
  const frame = (type: string, ms: number, event: string): Frame[] => {
    const head = `"channel":"${type}","timestamp":"${isoMicros(ms).replace("Z", "125Z")}","sequence_num":${counter++}`;
    return [{ type, text: `{${head},"events":[{${event}}]}` }];
  };
  const level = (listing: Listing, ms: number, isBid: boolean, { price: at, lots }: Level): string =>
    `{"side":"${isBid ? "bid" : "offer"}","event_time":"${isoMicros(ms)}","price_level":${price(listing, at)},"new_quantity":${qty(lots)}}`;
  return {
    connect({ listings, ms }) {
      counter = 0;
      return frame(
        "subscriptions",
        ms,
        `"subscriptions":{"level2":[${listings.map(({ index }) => `"C${index}-USD"`)}]}`,
      );
    },
    aside: ({ ms }) => frame("heartbeats", ms, `"heartbeat_counter":${Math.floor(ms / 1000) % 86_400}`),
    snapshot({ listing, bids, asks, ms }) {
      const updates = [bids, asks].flatMap((side) => side.map((one) => level(listing, ms, side === bids, one)));
      return frame("l2_data", ms, `"type":"snapshot",${product(listing)},"updates":[${updates}]`);
    },
    change({ listing, levels, ms }) {
      const updates = levels.map((one) => level(listing, ms, one.isBid, one));
      return frame("l2_data", ms, `"type":"update",${product(listing)},"updates":[${updates}]`);
    },
    quote({ listing, bid, ask, last, volume, ms }) {
      const best = `"best_bid":${price(listing, bid?.price)},"best_ask":${price(listing, ask?.price)}`;
      const sizes = `"best_bid_quantity":${qty(bid?.lots)},"best_ask_quantity":${qty(ask?.lots)}`;
      const ticker = `"type":"ticker",${product(listing)},"price":${price(listing, last)},"volume_24_h":${qty(volume)},${best},${sizes}`;
      return frame("ticker", ms, `"type":"update","tickers":[{${ticker}}]`);
    },
    trade({ kind, listing, prints, ms }) {
      // The side is the maker's.
      const trades = prints.map((print) => {
        const amounts = `"price":${price(listing, print.price)},"size":${qty(print.lots)}`;
        return `{${product(listing)},"trade_id":"${FIRST_TRADE + print.number}",${amounts},"time":"${isoMicros(print.ms)}","side":"${print.buys ? "SELL" : "BUY"}"}`;
      });
      return frame(
        "market_trades",
        ms,
        `"type":"${kind === "trade" ? "update" : "snapshot"}","trades":[${trades.reverse()}]`,
      );
    },
  };
}

export const coinbase: SampleVenue = { quotes: "each trade", replays: 100, dialect };
