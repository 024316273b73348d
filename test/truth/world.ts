import type { MarketEvent } from "../../shared/sample/events.js";
import { openMarket, openMarkets } from "../../shared/sample/listings.js";
import type { Market } from "../../shared/sample/market.js";
import { below, seeded, skewed } from "../../shared/sample/random.js";
import type { DayOptions } from "../sample/day.js";
import type { SampleFeed } from "../sample/dialects.js";
import { Pace } from "../sample/pace.js";
import { DAY_MS, planOf } from "../sample/plan.js";
import { DATE, DAY_START } from "../support/dataset.js";

/** What a venue does, whoever listens. This is the truth that every host's recording is held to. */

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
const [BRIEF_EVERY, BRIEF_AT_ONCE] = [5 * MINUTE_MS, 3];

export interface WorldOptions {
  feed: SampleFeed;
  seed: number;
  /** In hours from the first midnight. */
  hours: readonly [from: number, to: number];
  /** Orders in a whole day. Each gives two or three lines. */
  perDay: number;
  instruments?: number;
  /** A market of 15 minutes opens every 5. Prediction markets have them unless this is false. */
  shortLived?: boolean;
}

export interface World {
  feed: SampleFeed;
  dayOptions: DayOptions;
  start: number;
  end: number;
  dates: string[];
  /** In order. A market's first event is a snapshot, and every book is whole in the events that change it. */
  events: MarketEvent[];
  /** When each listing that closes does so, with no notice. */
  closes: Map<number, number>;
}

export function makeWorld({ feed, seed, hours, perDay, instruments = 4, ...options }: WorldOptions): World {
  const days = Math.ceil(hours[1] / 24);
  const dayOptions = { feed, date: DATE, days, seed, instruments, realistic: true };
  const plan = planOf(dayOptions);
  const { venue } = plan;
  const random = seeded(seed);
  const [start, end] = hours.map((hour) => DAY_START + hour * HOUR_MS);
  const events: MarketEvent[] = [];
  const closes = new Map<number, number>();
  const owed = new Set<Market>();
  const brief: Market[] = [];
  let now = start;

  function open(market: Market): Market {
    // A script has one socket.
    market.listing.shard = 0;
    events.push(market.snapshot(now));
    return market;
  }

  function advance(to: number): void {
    const second = now - (now % 1000) + 1000;
    now = Math.max(now + 1, to);
    if (now < second) return;
    for (const market of owed) events.push(market.quote(second));
    owed.clear();
  }

  function order(market: Market): void {
    const top = () => [market.book.bids[0], market.book.asks[0]];
    const before = top();
    const trade = random() < 0.25 ? market.take(now) : undefined;
    if (!trade) market.stir();
    const change = market.change(now);
    if (change) events.push(trade && venue.fillSendsBook ? market.snapshot(now) : change);
    if (trade) events.push(trade);
    if (venue.quotes === "each trade" ? !trade : top().every((level, side) => level === before[side])) return;
    if (venue.quotes === "each second") owed.add(market);
    else events.push(market.quote(now));
  }

  const lasting = openMarkets(plan, random).map(open);
  const pace = new Pace(random, days);
  let opens = (options.shortLived ?? venue.predictionMarket) ? start + BRIEF_EVERY : Number.POSITIVE_INFINITY;
  // An order is often answered at once, so each arrival brings one and a half.
  for (let left = Math.round((perDay * days) / 1.5), index = instruments; left > 0; left--) {
    const arrival = DAY_START + pace.next(left);
    if (arrival < start + 1000 || arrival > end - 10_000) continue;
    for (; opens <= arrival; opens += BRIEF_EVERY) {
      advance(opens);
      brief.push(open(openMarket(plan, random, 0, index++)));
      if (brief.length > BRIEF_AT_ONCE) closes.set(brief.shift().listing.index, now);
    }
    const isBrief = brief.length > 0 && random() < 0.5;
    const market = isBrief ? brief[below(random, brief.length)] : lasting[skewed(random, lasting.length)];
    advance(arrival);
    order(market);
    while (random() < 1 / 3) {
      advance(now + skewed(random, 500));
      order(market);
    }
  }
  const dates = Array.from({ length: days }, (_, day) => new Date(DAY_START + day * DAY_MS).toISOString().slice(0, 10));
  return { feed, dayOptions, start, end, dates: dates.slice(Math.floor(hours[0] / 24)), events, closes };
}
