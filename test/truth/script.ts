import { join } from "node:path";
import { importCaptures } from "../../shared/platform/import/index.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import { below, logUniform, type Random, seeded } from "../../shared/sample/random.js";
import { SAMPLE_FEEDS } from "../sample/dialects.js";
import { configOf } from "../support/judge.js";
import type { Schedule } from "./compare.js";
import { ENVELOPES, type EnvelopeName, FILE_FAULTS, saveBySymbol, saveHours } from "./files.js";
import { type HostLine, listen, type Outage } from "./host.js";
import { HOUR_MS, MINUTE_MS, makeWorld, type World, type WorldOptions } from "./world.js";

/** Recordings as a script makes them, with no recorder numbers. They reach `{root}/raw` through `import`. */

export const FAULTS = ["kill", "outage", "step", ...FILE_FAULTS] as const;
export type Fault = (typeof FAULTS)[number];

export interface HostOptions {
  seed: number;
  stream?: string;
  /** Of 2 to 30 seconds. Unless given, they come at 5 to 20 a day. */
  drops?: number;
  faults?: readonly Fault[];
  /** Unless given, the seed picks these. */
  envelope?: EnvelopeName;
  isGzip?: boolean;
  hasHeartbeats?: boolean;
}

/** Their numbers are each symbol's own, so some recorders write a file for each. */
const BY_SYMBOL = ["binance", "binance-futures", "bybit", "hyperliquid"];

const pick = <T>(random: Random, items: readonly T[]): T => items[below(random, items.length)];

/** Outages that meet are one. Some lie over midnight, where a loss has to pass from one day to the next. */
function outagesOf({ start, end }: World, drops: number, faults: readonly Fault[], random: Random): Outage[] {
  const midnight = start - (start % (24 * HOUR_MS)) + 24 * HOUR_MS;
  const lasting = (least: number, most: number, isKill = false): Outage => {
    const length = Math.round(logUniform(random, least, most) * 1000);
    const anywhere = start + 10 * MINUTE_MS + below(random, end - start - 30 * MINUTE_MS - length);
    const from = midnight < end && random() < 0.05 ? midnight - below(random, length) : anywhere;
    return { from, to: from + length, isKill };
  };
  const all = [
    ...Array.from({ length: drops }, () => lasting(2, 30)),
    ...faults.flatMap((fault) =>
      fault === "kill" ? lasting(5, 120, true) : fault === "outage" ? lasting(120, 2400) : [],
    ),
  ];
  const apart: Outage[] = [];
  for (const outage of all.sort((a, b) => a.from - b.from)) {
    const last = apart.at(-1);
    if (outage.from < last?.to + 5000) last.to = Math.max(last.to, outage.to);
    else apart.push(outage);
  }
  return apart;
}

/** Records a world on one host, and imports it as `stream`. Each host of a world has damage and a clock of its own. */
export async function recordHost(world: World, root: string, options: HostOptions) {
  const { feed, start, end } = world;
  const random = seeded(~options.seed);
  const hours = (end - start) / HOUR_MS;
  const {
    stream = "crypto",
    drops = Math.ceil(((5 + below(random, 16)) * hours) / 24),
    envelope = pick(random, Object.keys(ENVELOPES) as EnvelopeName[]),
    isGzip = random() < 0.5,
    hasHeartbeats = random() < 0.7,
  } = options;
  const isBySymbol = BY_SYMBOL.includes(feed) && envelope !== "bare" && options.seed % 4 === 0 && !!options.faults;
  // With no receive time, nothing tells a line that two files share from one that came twice.
  // Nor does anything show that a thin symbol's hour is gone, where it has no numbers.
  const untraceable = [envelope === "bare" && "overlap", isBySymbol && "deleted"];
  const faults = (options.faults ?? []).filter((fault) => !untraceable.includes(fault));
  const steps = faults.flatMap((fault) => {
    const at = start + (1 + below(random, hours - 2)) * HOUR_MS + pick(random, [0, below(random, HOUR_MS)]);
    return fault === "step" ? { at, by: pick(random, [-2000, -500, 2000]) } : [];
  });
  const outages = outagesOf(world, drops, faults, random);
  const lines: HostLine[] = listen(world, random, { outages, steps, hasHeartbeats });
  const folder = join(root, "captures", stream);
  (isBySymbol ? saveBySymbol : saveHours)(lines, folder, { envelope, isGzip, faults }, random);
  const [config, workers, partDay] = [await configOf(), new Workers(0), hours % 24 !== 0];
  await importCaptures([folder], { config, workers, feed, stream, into: join(root, "raw"), partDay });
  const about = `${envelope}${isGzip ? ", gzip" : ""}${hasHeartbeats ? ", heartbeats" : ""}, ${drops} drops${isBySymbol ? ", by symbol" : ""}`;
  return { lines, outages, envelope, faults, about };
}

/** What `compare` needs of a world. The hosts of a joined day have different clocks, so only the exchange's is used. */
export function scheduleOf(world: World, hosts: Awaited<ReturnType<typeof recordHost>>[]): Schedule {
  const [{ lines, envelope }] = hosts;
  return {
    feed: world.feed,
    source: hosts.map(({ about }) => about).join(" and "),
    faults: hosts.flatMap(({ faults }) => faults),
    dates: world.dates,
    lines: lines.filter(({ ms }) => ms > world.start + 2000),
    hasReceiveTimes: hosts.length === 1 && envelope !== "bare",
  };
}

/** One seed's market: mostly the six hours around a midnight, and now and then two whole days of a thin stream. */
export function worldOf(seed: number): World {
  const random = seeded(seed + 0x5eed);
  const isThin = random() < 0.1;
  const perDay = isThin ? logUniform(random, 400, 1200) : logUniform(random, 2000, 10_000);
  const feed = SAMPLE_FEEDS[seed % SAMPLE_FEEDS.length];
  return makeWorld({ feed, seed, hours: isThin ? [0, 48] : [21, 27], perDay, ...(isThin && { shortLived: false }) });
}

export function faultsOf(seed: number): Fault[] {
  const random = seeded(seed + 0xfa17);
  return Array.from({ length: below(random, 4) }, () => pick(random, FAULTS));
}

/** One seed's market, recorded on a host for each of `streams`. */
export async function recordScripts(seed: number, root: string, streams = ["crypto"]): Promise<Schedule> {
  const world = worldOf(seed);
  const hosts = [];
  for (const [at, stream] of streams.entries()) {
    const own = seed + at * 1_000_003;
    hosts.push(await recordHost(world, root, { seed: own, stream, faults: faultsOf(own) }));
  }
  return scheduleOf(world, hosts);
}

/** Whole days with 5 to 20 short drops each, and nothing else wrong. 1,000 orders a day are thin, and 30,000 busy. */
export async function recordOrdinaryDays(
  root: string,
  { days = 1, ...options }: Omit<WorldOptions, "hours"> & HostOptions & { days?: number },
): Promise<Schedule> {
  const world = makeWorld({ ...options, hours: [0, 24 * days] });
  return scheduleOf(world, [await recordHost(world, root, options)]);
}
