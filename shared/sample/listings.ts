import { Market, type Temper } from "./market.js";
import type { Plan } from "./plan.js";
import { below, logUniform, type Random } from "./random.js";

type Terms = Omit<Temper, "depth"> & { places: number; tick: number };

/** `thinness` runs from 0 for the busiest market to 1 for the quietest. */
function contract({ realistic, older, depth }: Plan, thinness: number, random: Random): Terms {
  const subCent = !older && (depth > 50 || (realistic && random() < 0.3));
  const cent = subCent ? 10 : 1;
  const grid = { places: 4, tick: 100 / cent, ceiling: 100 * cent };
  if (!realistic) {
    return { ...grid, firstBid: (10 + below(random, 75)) * cent, range: [10 * cent, 85 * cent], spread: 2, stride: 1 };
  }
  // Many contracts are all but decided, and then one side of the book is often empty.
  const firstBid = Math.floor(Math.sin((random() * Math.PI) / 2) ** 2 * grid.ceiling);
  const spread = Math.ceil(cent * logUniform(random, 1, 2 + 60 * thinness ** 2));
  return { ...grid, firstBid, range: [0, grid.ceiling - 1], spread, stride: subCent ? 5 : 1 };
}

function coin({ realistic, depth }: Plan, thinness: number, random: Random): Terms {
  const open = { tick: 1, ceiling: Number.POSITIVE_INFINITY };
  const firstBid = 2 * depth + Math.floor(logUniform(random, 20_000, 700_000));
  const range = [firstBid >> 1, firstBid * 2] as const;
  if (!realistic) return { ...open, places: 1, firstBid, range, spread: 2, stride: 1 };
  const ticks = (basisPoints: number): number => Math.ceil((firstBid * basisPoints) / 10_000);
  const stride = ticks(Math.min(logUniform(random, 2, 5 + 60 * thinness), 5000 / depth));
  const spread = ticks(logUniform(random, 0.1, 1) * (1 + 400 * thinness ** 2));
  return { ...open, places: [1, 2, 2, 4, 5, 8][below(random, 6)], firstBid, range, spread, stride };
}

/** A market that takes its place among a day's. `rank` is 0 for the busiest. */
export function openMarket(plan: Plan, random: Random, rank: number, index = rank): Market {
  const { venue, realistic, instruments, depth } = plan;
  const { shards = 1, replays = 0 } = realistic ? venue : {};
  const { places, tick, ...temper } = (venue.predictionMarket ? contract : coin)(plan, rank / instruments, random);
  return new Market({ index, places, tick, shard: rank % shards }, { ...temper, depth }, random, replays);
}

/** A day's first markets, the busiest first. */
export const openMarkets = (plan: Plan, random: Random): Market[] =>
  Array.from({ length: plan.instruments }, (_, rank) => openMarket(plan, random, rank));
