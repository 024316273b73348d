import type { MarketEvent, Print, Snapshot } from "../../shared/sample/events.js";
import { hex, type Random, seeded } from "../../shared/sample/random.js";
import { recorded, type SampleLine } from "../sample/day.js";
import { SAMPLE_VENUES } from "../sample/dialects.js";
import { Wire } from "../sample/wire.js";
import type { World } from "./world.js";

/** What one host's socket gives of a world. */

/** The socket is down from `from` until it connects again. If the script was killed, its file is torn too. */
export interface Outage {
  from: number;
  to: number;
  isKill?: boolean;
}

export interface HostLine extends SampleLine {
  /** It was sent while the socket was down. Its stamp is the one that it would have had. */
  isLost: boolean;
  /** On the first line of a new connection. */
  after?: Outage;
}

export interface Listening {
  /** In order, and apart. */
  outages: readonly Outage[];
  /** From `at` on, the host's clock is `by` milliseconds further ahead. */
  steps: readonly { at: number; by: number }[];
  hasHeartbeats: boolean;
}

/** Seconds between heartbeats, or between the answers to a script's pings. Some are slower than the venue's own. */
const BEATS = { polymarket: 10, bybit: 20, kraken: 30, coinbase: 30, hyperliquid: 50, "kraken-futures": 60 };

/** What the venue would tell a new subscriber. */
class Present {
  private readonly markets = new Map<number, { book: Snapshot; prints: Print[]; volume: number }>();

  constructor(private readonly world: World) {}

  take(event: MarketEvent): void {
    const { index } = event.listing;
    const market = this.markets.get(index) ?? { book: event as Snapshot, prints: [], volume: 0 };
    this.markets.set(index, market);
    if (event.kind === "snapshot") market.book = event;
    if (event.kind === "change") market.book = { ...event, kind: "snapshot", changed: event.ms };
    for (const print of event.kind === "trade" ? event.prints : []) {
      market.prints.push(print);
      market.volume += print.lots;
    }
  }

  *greeting(ms: number): Generator<MarketEvent> {
    const { closes, feed } = this.world;
    const { replays = 0 } = SAMPLE_VENUES[feed];
    const live = [...this.markets.values()].filter(({ book }) => !(closes.get(book.listing.index) <= ms));
    const listings = live.map(({ book }) => book.listing);
    yield { kind: "connect", listing: listings[0], listings, ms };
    for (const { book, prints, volume } of live) {
      const { listing, version, bids, asks } = book;
      yield { ...book, ms };
      if (replays > 0 && prints.length > 0) yield { kind: "replay", listing, ms, prints: prints.slice(-replays) };
      const last = prints.at(-1)?.price ?? 0;
      if (replays > 0 || feed === "bybit")
        yield { kind: "quote", listing, ms, version, bid: bids[0], ask: asks[0], last, volume };
    }
  }
}

function withHeartbeats({ feed, events, start, end }: World): MarketEvent[] {
  const period = 1000 * (BEATS[feed] ?? Number.POSITIVE_INFINITY);
  const beats: MarketEvent[] = [];
  for (let ms = start + period; ms < end - 5000; ms += period)
    beats.push({ kind: "aside", listing: events[0].listing, ms });
  return events.concat(beats).sort((a, b) => a.ms - b.ms);
}

/** The sample's frames are as ssmd passes them on. A script gets no shard's id, and today's hash on each trade. */
function asSent({ type, text, event }: SampleLine, feed: string): string {
  if (feed === "kalshi") return text.replace(',"_shard_id":0', "");
  if (feed !== "polymarket") return text;
  if (event.kind === "aside") return "PONG";
  if (type !== "last_trade_price" || event.kind !== "trade") return text;
  return text.replace(/}$/, `,"transaction_hash":"0x${hex(seeded(event.prints[0].key), 64)}"}`);
}

/** Every line that the venue sent or would have sent, in the order of arrival. */
export function listen(world: World, random: Random, { outages, steps, hasHeartbeats }: Listening): HostLine[] {
  const [wire, present] = [new Wire(random), new Present(world)];
  const arrived: MarketEvent[] = [];
  const lost = new Set<MarketEvent>();
  const connects = new Map<MarketEvent, Outage>();
  // The script starts once the first markets are open, and a clock that is behind still shows the first day.
  const waiting: Outage[] = [{ from: 0, to: world.start + 2000 }, ...outages];
  const receive = (until: number, isLost: boolean): void => {
    for (const event of wire.receive(until)) {
      for (const { at, by } of steps) if (event.ms + event.latency >= at) event.latency += by;
      if (isLost) lost.add(event);
      arrived.push(event);
    }
  };

  for (const event of hasHeartbeats ? withHeartbeats(world) : world.events) {
    while (event.ms > waiting[0]?.to) {
      const outage = waiting.shift();
      receive(outage.from, false);
      receive(Number.POSITIVE_INFINITY, true);
      const first = arrived.length;
      for (const greeting of present.greeting(outage.to)) {
        wire.send(greeting);
        receive(Number.POSITIVE_INFINITY, false);
      }
      for (const greeting of arrived.slice(first)) connects.set(greeting, outage);
    }
    receive(Math.min(event.ms, waiting[0]?.from ?? event.ms), false);
    present.take(event);
    wire.send({ ...event });
  }
  receive(Number.POSITIVE_INFINITY, false);

  let connection: Outage | undefined;
  return recorded(arrived, world.dayOptions).map((line) => {
    const outage = connects.get(line.event) ?? connection;
    const after = outage === connection ? undefined : outage;
    connection = outage;
    const isLost = lost.has(line.event);
    return { ...line, text: asSent(line, world.feed), isLost, after };
  });
}
