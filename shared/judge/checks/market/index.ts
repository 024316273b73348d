import type { Check } from "../check.js";
import { bookIntegrity } from "./book-integrity.js";
import { channelSilence } from "./channel-silence.js";
import { clockSkew } from "./clock-skew.js";
import { crossedQuotes } from "./crossed-quotes.js";
import { fieldSanity } from "./field-sanity.js";
import { priceSpikes } from "./price-spikes.js";
import { quotesVsBook } from "./quotes-vs-book.js";
import { silence } from "./silence.js";
import { spreadBounds } from "./spread-bounds.js";
import { takerSides } from "./taker-sides.js";
import { tradesVsQuotes } from "./trades-vs-quotes.js";
import { volumeBaseline } from "./volume-baseline.js";

export const MARKET_CHECKS: readonly Check[] = [
  fieldSanity,
  crossedQuotes,
  spreadBounds,
  tradesVsQuotes,
  bookIntegrity,
  priceSpikes,
  clockSkew,
  silence,
  volumeBaseline,
  quotesVsBook,
  takerSides,
  channelSilence,
];
