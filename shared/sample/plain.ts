import type { MarketEvent } from "./events.js";
import { openMarkets } from "./listings.js";
import type { Plan } from "./plan.js";
import { below, seeded } from "./random.js";

/** Each book once, then evenly paced events without end. `written` says how many lines they have made so far. */
export function* plainEvents(plan: Plan, written: () => number): Generator<MarketEvent> {
  const { midnight, span, lines, bookShare } = plan;
  const random = seeded(plan.seed);
  const markets = openMarkets(plan, random);
  for (const market of markets) yield market.snapshot(midnight);
  const opening = written();
  while (true) {
    const ms = midnight + Math.floor(((written() - opening + random()) / (lines - opening)) * span);
    const market = markets[below(random, markets.length)];
    if (random() < bookShare) market.stir();
    else yield (random() < 1 / 3 && market.print(ms)) || market.quote(ms);
    const change = market.change(ms);
    if (change) yield change;
  }
}
