import type { MarketEvent } from "../../shared/sample/events.js";
import { openMarket, openMarkets } from "../../shared/sample/listings.js";
import type { Market } from "../../shared/sample/market.js";
import { below, logUniform, type Random, seeded, skewed } from "../../shared/sample/random.js";
import { Pace } from "./pace.js";
import type { Plan } from "./plan.js";
import { Wire } from "./wire.js";

/** After one order, the chance that another in the same market answers it at once. */
const ANSWER_CHANCE = 0.5;
const JUMP_CHANCE = 0.003;
const ASIDE_CHANCE = 0.02;
const MOST_RECONNECTS = 3;
const HOUR_MS = 3_600_000;
/** The chances that some markets close at a given hour, that new ones replace them, and that a contract ends decided. */
const [CLOSE_CHANCE, REPLACE_CHANCE, DECIDED_CHANCE] = [0.3, 0.7, 0.8];

/** A venue at work, and a connector that listens to it. */
class Session {
  private readonly random: Random;
  private readonly markets: Market[];
  private readonly wire: Wire;
  /** Markets whose quote is owed at the next whole second. */
  private readonly owed = new Set<Market>();
  private readonly closed = new Set<Market>();
  private readonly end: number;
  private now: number;

  constructor(private readonly plan: Plan) {
    this.random = seeded(plan.seed);
    this.markets = openMarkets(plan, this.random);
    this.wire = new Wire(this.random);
    this.now = plan.midnight;
    this.end = plan.midnight + plan.span - 1;
  }

  *events(written: () => number): Generator<MarketEvent> {
    const { plan, random, markets, wire } = this;
    const { midnight, venue } = plan;
    const pace = new Pace(random, plan.days);
    const reconnects = Array.from({ length: 1 + below(random, MOST_RECONNECTS) }, () => below(random, plan.span));
    reconnects.sort((a, b) => b - a);

    for (const market of markets)
      for (let hours = 5; hours > 0; hours--) this.unheard(market, midnight - hours * 3.6e6);
    for (let shard = 0; shard < (venue.shards ?? 1) && !plan.midStream; shard++) yield* this.connect(shard);
    const linesToConnect = (venue.replays ? 4 : 1) * markets.length;
    let opening = written();
    let hour = midnight + HOUR_MS;
    for (let arrivals = 1; ; arrivals++) {
      // The first guess, of four lines an arrival, soon gives way to the day's own figure.
      const linesEach = (written() - opening + 400) / (arrivals + 100);
      // Lines are kept back for the reconnects to come, or a late one would use up the day's last hour.
      const left = plan.lines - written();
      const reserved = Math.min(0.75 * left, reconnects.length * linesToConnect);
      const next = midnight + pace.next((left - reserved) / linesEach);
      for (; plan.expiring && hour <= Math.min(next, this.end); hour += HOUR_MS) {
        this.advance(hour);
        if (random() < CLOSE_CHANCE) this.expire(plan.lines - written());
      }
      this.advance(next);
      yield* wire.receive(this.now < this.end ? this.now : Number.POSITIVE_INFINITY);
      if (this.now - midnight >= (reconnects.at(-1) ?? plan.span)) {
        reconnects.pop();
        opening -= written();
        yield* this.reconnect(below(random, venue.shards ?? 1));
        opening += written();
      }
      const market = markets[skewed(random, markets.length)];
      if (this.closed.has(market)) continue;
      if (random() < ASIDE_CHANCE) wire.send({ kind: "aside", listing: market.listing, ms: this.now });
      this.act(market);
      while (random() < ANSWER_CHANCE) {
        // In a rush, the next arrival is due before a slow answer would be.
        this.advance(this.now + skewed(random, Math.min(500, plan.span / plan.lines)));
        this.act(market);
      }
    }
  }

  private advance(to: number): void {
    const second = this.now - (this.now % 1000) + 1000;
    this.now = Math.min(Math.max(this.now, to), this.end);
    if (this.now < second) return;
    for (const market of this.owed) this.wire.send(market.quote(second));
    this.owed.clear();
  }

  /** The contracts of one event close together, and can be most of a stream. Other markets close a few at a time. */
  private expire(linesLeft: number): void {
    const { plan, random, markets, closed } = this;
    // A contract's last move can take four lines a level, and the day's lines must last until its end.
    const most = Math.min(markets.length * (plan.venue.predictionMarket ? 0.9 : 0.1), linesLeft / (20 * plan.depth));
    const size = Math.round(random() * most + 0.5 * Math.min(1, most));
    const first = below(random, markets.length - size + 1);
    const isReplaced = random() < REPLACE_CHANCE || 2 * size > markets.filter((one) => !closed.has(one)).length;
    for (let rank = first; rank < first + size; rank++) {
      const market = markets[rank];
      if (plan.venue.predictionMarket && !closed.has(market) && random() < DECIDED_CHANCE)
        this.act(market, random() < 0.5 ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY);
      closed.add(market);
      if (!isReplaced) continue;
      markets[rank] = openMarket(plan, random, rank, market.listing.index + markets.length);
      for (let minutes = 5; minutes > 0; minutes--) this.unheard(markets[rank], this.now - minutes * 60_000);
      if (plan.books) this.wire.send(markets[rank].snapshot(this.now));
    }
  }

  /** With `ticks`, news moves the price by that many. */
  private act(market: Market, ticks?: number): void {
    const { plan, random, wire, now } = this;
    const { bids, asks } = market.book;
    const [bid, ask] = [bids[0], asks[0]];
    const takes = ticks === undefined && random() >= plan.bookShare;
    const trade = takes ? market.take(now) : undefined;
    if (ticks || (!takes && random() < JUMP_CHANCE)) market.move(ticks ?? this.jump(market));
    else if (!trade) market.stir();

    const change = market.change(now);
    if (plan.books) wire.send(trade && plan.venue.fillSendsBook ? market.snapshot(now) : change);
    wire.send(trade);
    const { quotes } = plan.venue;
    if (quotes === "each trade" ? !trade : bid === bids[0] && ask === asks[0]) return;
    if (quotes === "each second") this.owed.add(market);
    else wire.send(market.quote(now));
  }

  /** News moves a contract by 5 to 40 cents, and a coin by 0.5% to 8%. In ticks. */
  private jump({ book, listing }: Market): number {
    const { random } = this;
    const distance = this.plan.venue.predictionMarket
      ? logUniform(random, 500, 4000)
      : logUniform(random, 0.005, 0.08) * (book.bids.at(0)?.price ?? 0);
    return Math.round(((random() < 0.5 ? -1 : 1) * distance) / listing.tick);
  }

  /** What the connector misses, a snapshot makes good. A lost trade would make the day unhealthy. */
  private unheard(market: Market, ms: number): void {
    if (this.plan.venue.replays) market.take(ms);
    market.stir();
    market.change(ms);
  }

  private *reconnect(shard: number): Generator<MarketEvent> {
    const { random, markets } = this;
    this.advance(this.now + 1000);
    yield* this.wire.receive(Number.POSITIVE_INFINITY);
    if (!this.plan.venue.noSnapshots) {
      for (const market of markets)
        if (market.listing.shard === shard && random() < 0.3) this.unheard(market, this.now);
    }
    this.advance(this.now + 3000 + below(random, 12_000));
    yield* this.connect(shard);
  }

  private *connect(shard: number): Generator<MarketEvent> {
    const { plan, wire, now } = this;
    const markets = this.markets.filter((market) => market.listing.shard === shard && !this.closed.has(market));
    const listings = markets.map(({ listing }) => listing);
    if (listings.length === 0) return;
    wire.send({ kind: "connect", listing: listings[0], listings, ms: now });
    yield* wire.receive(Number.POSITIVE_INFINITY);
    for (const market of markets) {
      if (plan.books) wire.send(market.snapshot(now));
      if (plan.venue.replays) for (const event of [market.replay(now), market.quote(now)]) wire.send(event);
      yield* wire.receive(Number.POSITIVE_INFINITY);
    }
  }
}

/** A day's events as the recorder gets them, without end. `written` says how many lines they have made so far. */
export const realisticEvents = (plan: Plan, written: () => number): Generator<MarketEvent> =>
  new Session(plan).events(written);
