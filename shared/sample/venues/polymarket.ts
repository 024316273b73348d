import type { Dialect, Frame, SampleVenue, Style } from "../dialect.js";
import type { Level, Listing } from "../events.js";
import { hex, type Random, seeded, uuid } from "../random.js";
import { shortest } from "../text.js";

const DOLLAR = 10_000;

/** One of a market's two outcomes. The NO token's book is the YES token's in a mirror. */
interface Token {
  market: string;
  asset: string;
  isNo: boolean;
  /** The number of its book's last message. */
  seq: number;
}

const dollars = (price: number): string => `"${shortest(price, 4)}"`;
const amounts = ({ isNo }: Token, { price, lots }: Level): string =>
  `"price":${dollars(isNo ? DOLLAR - price : price)},"size":"${shortest(lots, 2)}"`;
const side = ({ isNo }: Token, buys: boolean): string => `"side":"${buys === isNo ? "SELL" : "BUY"}"`;
const best = ({ isNo }: Token, bid = 0, ask = DOLLAR): string =>
  `"best_bid":${dollars(isNo ? DOLLAR - ask : bid)},"best_ask":${dollars(isNo ? DOLLAR - bid : ask)}`;

function dialect({ realistic, older, newer }: Style, random: Random): Dialect {
  const known: Token[][] = [];
  const tokensOf = ({ index }: Listing): Token[] => {
    if (!known[index]) {
      const digits = seeded(index);
      const market = `"market":"0x${hex(digits, 64)}"`;
      const token = (isNo: boolean): Token => ({
        market,
        asset: `"asset_id":"${BigInt(`0x${hex(digits, 64)}`)}"`,
        isNo,
        seq: 0,
      });
      known[index] = realistic ? [token(false), token(true)] : [token(false)];
    }
    return known[index];
  };
  const epoch = uuid(seeded(0));
  const hash = (token: Token): string =>
    newer ? `"hash":"","epoch":"${epoch}","seq":${++token.seq}` : `"hash":"${hex(random, 40)}"`;
  /** The older format sends every line as a list. */
  const frames = (type: string, ms: number, bodies: string[], asList = older): Frame[] => {
    const objects = bodies.map((body) => `{${body},"timestamp":"${ms}","event_type":"${type}"}`);
    return (asList ? [`[${objects}]`] : objects).map((text) => ({ type, text }));
  };

  return {
    connect: () => [],
    aside({ listing, ms }) {
      if (random() < 0.9) return [{ type: "pong", text: "PONG" }];
      const [{ market, asset }] = tokensOf(listing);
      return frames("tick_size_change", ms, [`${market},${asset},"old_tick_size":"0.01","new_tick_size":"0.001"`]);
    },
    snapshot({ listing, bids, asks, changed, ms }) {
      const bodies = tokensOf(listing).map((token) => {
        const bestLast = (levels: readonly Level[]): string =>
          `[${levels.map((level) => `{${amounts(token, level)}}`).reverse()}]`;
        const sides = `"bids":${bestLast(token.isNo ? asks : bids)},"asks":${bestLast(token.isNo ? bids : asks)}`;
        return `${token.market},${token.asset},${sides},${hash(token)}`;
      });
      // The books that answer a subscription come in one list, and bear the time of their last change.
      return frames("book", changed, bodies, older || changed < ms);
    },
    change({ listing, levels, ms }) {
      const tokens = tokensOf(listing);
      if (older) {
        const changes = (token: Token): string[] =>
          levels.map((level) => `{${amounts(token, level)},${side(token, level.isBid)}}`);
        const bodies = tokens.map(
          (token) => `${token.market},${token.asset},"changes":[${changes(token)}],${hash(token)}`,
        );
        return frames("price_change", ms, bodies);
      }
      const bodies = levels.map((level) => {
        const changes = tokens.map(
          (token) =>
            `{${token.asset},${amounts(token, level)},${side(token, level.isBid)},${hash(token)},${best(token, level.bestBid, level.bestAsk)}}`,
        );
        return `${tokens[0].market},"price_changes":[${changes}]`;
      });
      return frames("price_change", ms, bodies);
    },
    quote({ listing, bid, ask, ms }) {
      if (older) return [];
      const spread = `"spread":${dollars((ask?.price ?? DOLLAR) - (bid?.price ?? 0))}`;
      const bodies = tokensOf(listing).map(
        (token) => `${token.market},${token.asset},${best(token, bid?.price, ask?.price)},${spread}`,
      );
      return frames("best_bid_ask", ms, bodies);
    },
    trade({ listing, prints, ms }) {
      const tokens = tokensOf(listing);
      const token = tokens[prints[0].number % tokens.length];
      const bodies = prints.map(
        (print) =>
          `${token.market},${token.asset},${amounts(token, print)},"fee_rate_bps":"0",${side(token, print.buys)}`,
      );
      return frames("last_trade_price", ms, bodies);
    },
  };
}

export const polymarket: SampleVenue = { predictionMarket: true, quotes: "each change", fillSendsBook: true, dialect };
