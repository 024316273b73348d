import type { Dialect, Frame, SampleVenue } from "../../../shared/sample/dialect.js";
import type { Level, Listing } from "../../../shared/sample/events.js";
import { fixed } from "../../../shared/sample/text.js";

const FIRST_UPDATE = 41_000_000_000;
const FIRST_TRADE = 3_200_000_000;

// Every decimal is padded to eight places.
const price = ({ places }: Listing, value = 0): string => `"${fixed(value, places)}${"0".repeat(8 - places)}"`;
const qty = (lots = 0): string => `"${fixed(lots, 4)}0000"`;
const pairs = (listing: Listing, levels: readonly Level[]): string =>
  `[${levels.map((level) => `[${price(listing, level.price)},${qty(level.lots)}]`)}]`;

const frame = (type: string, stream: string, { index }: Listing, head: string, body: string): Frame => ({
  type,
  text: `{"stream":"c${index}usdt@${stream}","data":{${head},"s":"C${index}USDT",${body}}}`,
});

function dialect(isFutures: boolean): Dialect {
  // The ids of futures count every symbol's changes, so those of one symbol skip.
  const skip = isFutures ? 6 : 0;
  const id = (version: number): number => FIRST_UPDATE + (skip + 1) * version;
  /** Each symbol's last quote's id. A plain day can state a quote twice, which the venue does under no one id. */
  const quoted: number[] = [];
  return {
    connect: () => [{ type: "result", text: `{"result":null,"id":1}` }],
    aside: () => [],
    // A REST answer, with its symbol in it as COIN-M has it: these lines have no request to name it.
    snapshot({ listing, bids, asks, version, ms }) {
      const head = `"lastUpdateId":${id(version) + skip},"symbol":"C${listing.index}USDT"${isFutures ? `,"E":${ms},"T":${ms}` : ""}`;
      return [
        { type: "depthSnapshot", text: `{${head},"bids":${pairs(listing, bids)},"asks":${pairs(listing, asks)}}` },
      ];
    },
    change({ listing, levels, version, ms }) {
      const side = (wanted: boolean): string =>
        pairs(
          listing,
          levels.filter(({ isBid }) => isBid === wanted),
        );
      const previous = id(version - levels.length);
      const ids = `"U":${previous + (skip || 1)},"u":${id(version)}${isFutures ? `,"pu":${previous},"T":${ms}` : ""}`;
      const body = `${ids},"b":${side(true)},"a":${side(false)}`;
      return [frame("depthUpdate", "depth@100ms", listing, `"e":"depthUpdate","E":${ms}`, body)];
    },
    quote({ listing, bid, ask, version, ms }) {
      quoted[listing.index] = Math.max(id(version), (quoted[listing.index] ?? 0) + 1);
      const head = `${isFutures ? `"e":"bookTicker","T":${ms},"E":${ms},` : ""}"u":${quoted[listing.index]}`;
      const body = `"b":${price(listing, bid?.price)},"B":${qty(bid?.lots)},"a":${price(listing, ask?.price)},"A":${qty(ask?.lots)}`;
      return [frame("bookTicker", "bookTicker", listing, head, body)];
    },
    trade: ({ listing, prints }) =>
      prints.map((print) => {
        const amounts = `"p":${price(listing, print.price)},"q":${qty(print.lots)}`;
        const body = `"t":${FIRST_TRADE + print.number},${amounts},"T":${print.ms},"m":${!print.buys},${isFutures ? '"X":"MARKET"' : '"M":true'}`;
        return frame("trade", "trade", listing, `"e":"trade","E":${print.ms}`, body);
      }),
  };
}

// The socket itself makes nothing good: a missed update is a gap in the ids, whatever snapshot follows.
export const binance: SampleVenue = { quotes: "each change", noSnapshots: true, dialect: () => dialect(false) };
export const binanceFutures: SampleVenue = { ...binance, dialect: () => dialect(true) };
