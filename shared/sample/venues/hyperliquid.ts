import type { Dialect, Frame, SampleVenue } from "../dialect.js";
import type { Change, Level, Listing, Snapshot } from "../events.js";
import { below, hex, seeded } from "../random.js";
import { shortest } from "../text.js";

/** As many levels as a change has. */
const DEPTH = 10;

const coin = ({ index }: Listing): string => `"coin":"C${index}"`;
const amounts = ({ places }: Listing, { price, lots }: Level): string =>
  `"px":"${shortest(price, places)}","sz":"${shortest(lots, 4)}"`;
const level = (listing: Listing, one: Level | undefined): string => (one ? `{${amounts(listing, one)},"n":1}` : "null");
const frame = (type: string, data: string): Frame[] => [{ type, text: `{"channel":"${type}","data":${data}}` }];

function book({ listing, bids, asks, ms }: Snapshot | Change): Frame[] {
  const sides = [bids, asks].map((side) => `[${side.slice(0, DEPTH).map((one) => level(listing, one))}]`);
  return frame("l2Book", `{${coin(listing)},"time":${ms},"levels":[${sides}]}`);
}

const dialect = (): Dialect => ({
  connect: ({ listings }) =>
    listings.flatMap((listing) =>
      frame("subscriptionResponse", `{"method":"subscribe","subscription":{"type":"l2Book",${coin(listing)}}}`),
    ),
  aside: () => [{ type: "pong", text: '{"channel":"pong"}' }],
  snapshot: book,
  change: book,
  quote: ({ listing, bid, ask, ms }) =>
    frame("bbo", `{${coin(listing)},"time":${ms},"bbo":[${level(listing, bid)},${level(listing, ask)}]}`),
  trade({ listing, prints }) {
    const trades = prints.map((print) => {
      const digits = seeded(print.key);
      const ids = `"hash":"0x${hex(digits, 64)}","tid":${below(digits, 2 ** 25) * 2 ** 25 + print.number}`;
      return `{${coin(listing)},"side":"${print.buys ? "B" : "A"}",${amounts(listing, print)},"time":${print.ms},${ids}}`;
    });
    return frame("trades", `[${trades}]`);
  },
});

export const hyperliquid: SampleVenue = { quotes: "each change", replays: 30, dialect };
