import type { Dialect, Frame, SampleVenue, Style } from "../../../shared/sample/dialect.js";
import type { Level, Listing, Sides } from "../../../shared/sample/events.js";
import { seeded, uuid } from "../../../shared/sample/random.js";
import { fixed } from "../../../shared/sample/text.js";

const symbol = ({ index }: Listing): string => `C${index}USDT`;
const price = ({ places }: Listing, value = 0): string => `"${fixed(value, places)}"`;
const qty = (lots = 0): string => `"${fixed(lots, 4)}"`;

const frame = (topic: string, listing: Listing, isWhole: boolean, ms: number, rest: string): Frame => ({
  type: topic,
  text: `{"topic":"${topic}.${symbol(listing)}","type":"${isWhole ? "snapshot" : "delta"}","ts":${ms},${rest}}`,
});

function dialect({ realistic }: Style): Dialect {
  const updates: number[] = [];
  let tickers: string[][] = [];
  function book(listing: Listing, { bids, asks }: Sides, isWhole: boolean, version: number, ms: number): Frame[] {
    const side = (levels: readonly Level[]): string =>
      `[${levels.map((level) => `[${price(listing, level.price)},${qty(level.lots)}]`)}]`;
    updates[listing.index] = (updates[listing.index] ?? 15_000_000) + 1;
    const data = `"s":"${symbol(listing)}","b":${side(bids)},"a":${side(asks)},"u":${updates[listing.index]},"seq":${version}`;
    return [frame("orderbook.200", listing, isWhole, ms, `"data":{${data}},"cts":${ms}`)];
  }
  return {
    connect() {
      tickers = [];
      return [{ type: "reply", text: '{"success":true,"ret_msg":"","conn_id":"c1","req_id":"","op":"subscribe"}' }];
    },
    aside: () => [{ type: "reply", text: '{"success":true,"ret_msg":"pong","conn_id":"c1","op":"ping"}' }],
    snapshot: (event) => book(event.listing, event, true, event.version, event.ms),
    change({ listing, levels, version, ms }) {
      const sides = { bids: levels.filter(({ isBid }) => isBid), asks: levels.filter(({ isBid }) => !isBid) };
      return book(listing, sides, false, version, ms);
    },
    quote({ listing, bid, ask, last, volume, version, ms }) {
      const fields = [
        `"lastPrice":${price(listing, last)}`,
        `"volume24h":${qty(volume)}`,
        `"bid1Price":${price(listing, bid?.price)},"bid1Size":${qty(bid?.lots)}`,
        `"ask1Price":${price(listing, ask?.price)},"ask1Size":${qty(ask?.lots)}`,
      ];
      const before = realistic ? tickers[listing.index] : undefined;
      tickers[listing.index] = fields;
      const data = [`"symbol":"${symbol(listing)}"`, ...fields.filter((field, at) => field !== before?.[at])];
      return [frame("tickers", listing, !before, ms, `"data":{${data}},"cs":${version}`)];
    },
    trade({ listing, prints, ms }) {
      const trades = prints.map((print) => {
        const amounts = `"v":${qty(print.lots)},"p":${price(listing, print.price)}`;
        return `{"T":${print.ms},"s":"${symbol(listing)}","S":"${print.buys ? "Buy" : "Sell"}",${amounts},"i":"${uuid(seeded(print.key))}","BT":false,"RPI":false}`;
      });
      return [frame("publicTrade", listing, true, ms, `"data":[${trades}]`)];
    },
  };
}

export const bybit: SampleVenue = { quotes: "each change", dialect };
