import type { Check } from "../check.js";
import { bookIntegrity } from "./book-integrity.js";
import { channelSilence } from "./channel-silence.js";
import { clockSkew } from "./clock-skew.js";
import { crossedQuotes } from "./crossed-quotes.js";
import { fieldSanity } from "./field-sanity.js";
import { instrumentSilence } from "./instrument-silence.js";
import { priceSpikes } from "./price-spikes.js";
import { quotesVsBook } from "./quotes-vs-book.js";
import { receiveDelay } from "./receive-delay.js";
import { repeatedMessages } from "./repeated-messages.js";
import { silence } from "./silence.js";
import { sizeScale } from "./size-scale.js";
import { spreadBounds } from "./spread-bounds.js";
import { takerSides } from "./taker-sides.js";
import { tradesVsQuotes } from "./trades-vs-quotes.js";
import { tradesVsVolume } from "./trades-vs-volume.js";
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
  instrumentSilence,
  repeatedMessages,
  tradesVsVolume,
  sizeScale,
  receiveDelay,
];
