import { z } from "zod";
import { MINUTE, toIso } from "../../../base/time.js";
import type { Batch } from "../../../model/batch.js";
import type { Meter, Scan } from "../check.js";
import { byName, carriedOver } from "../midnight.js";
import type { Spot } from "./evidence.js";
import { Evidence, shown, spotOf } from "./evidence.js";
import { OffBook } from "./off-book.js";

/** Sizes have two decimals, and sums of doubles drift by far less. */
const HAIR = 1e-3;
/** A quote is never this much later than the trades around it. */
const LATEST = MINUTE;
/** Bounds the memory of an instrument whose clock stands still. */
const MOST_WAITING = 10_000;

/** An instrument's trades up to a time. */
interface Total {
  time: number;
  size: number;
  /** How much of `size` the stated volume may lack, or add to: block trades, and what rounding hides. */
  doubt: number;
}

/** One end of the range that the volume from before the recording can lie in, and the quote that set it. */
interface Bound {
  volume: number;
  time: number;
  doubt: number;
}

/**
 * A quote's volume is what traded before the recording, and the trades since. A quote can lead or trail them by a few
 * seconds, so each gives a range for the first part. When two ranges do not meet, the trades between them are wrong.
 */
export class Account {
  readonly all: Total = { time: 0, size: 0, doubt: 0 };
  /** The trades that every waiting quote must include, and those after them. */
  readonly settled: Total = { time: 0, size: 0, doubt: 0 };
  readonly recent: Total[] = [];
  readonly waiting: { volume: number; spot: Spot }[] = [];
  readonly low: Bound = { volume: Number.NEGATIVE_INFINITY, time: 0, doubt: 0 };
  readonly high: Bound = { volume: Number.POSITIVE_INFINITY, time: 0, doubt: 0 };
  quotes = 0;
  findings = 0;
  missing = 0;
  surplus = 0;
  readonly samples: { spot: Spot; what: () => string }[] = [];

  settleBefore(time: number): void {
    const { recent } = this;
    while (recent.length > MOST_WAITING || (recent.length > 0 && recent[0].time < time))
      Object.assign(this.settled, recent.shift());
  }
}

function move(bound: Bound, volume: number, time: number, doubt: number): void {
  bound.volume = volume;
  bound.time = time;
  bound.doubt = doubt;
}

/** Each instrument that traded, the least and most that its volume can be as the day ends, and when it was last stated. */
const closingVolumes = z.array(z.tuple([z.string(), z.number(), z.number(), z.number()]));

/** Holds each instrument's trades against the running volume that its quotes state. */
export class StatedVolume implements Meter {
  readonly accounts = new Map<number, Account>();
  readonly evidence: Evidence;
  private readonly offBook: OffBook;

  constructor(
    private readonly scan: Scan,
    private readonly window: number,
  ) {
    this.evidence = new Evidence(scan, "trades");
    this.offBook = new OffBook(scan);
    for (const [name, least, most, time] of carriedOver(scan, "trades_vs_volume", closingVolumes) ?? []) {
      const { low, high } = this.accountAt(scan.names.idOf(name), time);
      move(low, least, time, 0);
      move(high, most, time, 0);
    }
  }

  carry(): z.infer<typeof closingVolumes> {
    const end = this.scan.recording.window?.end ?? 0;
    const traded = [...this.accounts].filter(([, { all, quotes }]) => all.size > 0 && quotes > 0);
    const entries = traded.map(([id, account]): [number, number, number, number] => {
      const { low, high, all, settled } = account;
      account.settleBefore(end - this.window);
      const least = low.volume + settled.size - (all.doubt - low.doubt);
      const most = high.volume + all.size + (all.doubt - high.doubt);
      return [id, Number(least.toFixed(4)), Number(most.toFixed(4)), Math.min(low.time, high.time)];
    });
    return byName(this.scan, entries);
  }

  add(batch: Batch): void {
    const { trades, quotes } = batch;
    for (let trade = 0, quote = 0; trade < trades.length || quote < quotes.length; ) {
      const isTrade = quote === quotes.length || (trade < trades.length && trades.line[trade] <= quotes.line[quote]);
      if (isTrade) this.addTrade(trades, trade++);
      else this.addQuote(batch, quote++);
    }
  }

  /** Trades that a quote of the last seconds includes may not have come yet, so it is not judged. */
  finish(end: number): void {
    for (const account of this.accounts.values()) this.judgeBefore(account, end);
  }

  private accountAt(id: number, time: number): Account {
    let account = this.accounts.get(id);
    if (!account) {
      account = new Account();
      this.accounts.set(id, account);
    }
    this.judgeBefore(account, time);
    return account;
  }

  private addTrade({ instrument, time, size, is_paged, is_snapshot, trade_type }: Batch["trades"], row: number): void {
    if (is_paged[row] === 1 || is_snapshot[row] === 1 || Number.isNaN(time[row] + size[row])) return;
    const account = this.accountAt(instrument[row], time[row]);
    const { all } = account;
    all.size += size[row];
    all.doubt += (this.offBook.has(trade_type[row]) ? size[row] : 0) + (this.scan.source.isRounded ? 1 : 0);
    account.recent.push({ time: time[row], size: all.size, doubt: all.doubt });
    account.settleBefore(time[row] - this.window - LATEST);
  }

  private addQuote(batch: Batch, row: number): void {
    const { instrument, time, volume } = batch.quotes;
    if (Number.isNaN(time[row] + volume[row])) return;
    this.accountAt(instrument[row], time[row]).waiting.push({
      volume: volume[row],
      spot: spotOf(batch, batch.quotes, row),
    });
  }

  private judgeBefore(account: Account, now: number): void {
    const { waiting } = account;
    while (waiting.length > MOST_WAITING || (waiting.length > 0 && now - waiting[0].spot.time > this.window)) {
      const { volume, spot } = waiting[0];
      waiting.shift();
      this.judge(account, volume, spot);
    }
  }

  private judge(account: Account, volume: number, spot: Spot): void {
    const { all, settled, low, high } = account;
    account.settleBefore(spot.time - this.window);
    // A running sum that is lower than on the day before has begun anew.
    if (account.quotes++ === 0 && volume < low.volume - HAIR) {
      low.volume = Number.NEGATIVE_INFINITY;
      high.volume = Number.POSITIVE_INFINITY;
    }
    const least = volume - all.size;
    const most = volume - settled.size;
    const slack = HAIR + all.doubt + (this.scan.source.isRounded ? 1 : 0);
    const isShort = least - high.volume > slack - high.doubt;
    const isOver = low.volume - most > slack - low.doubt;
    if (isShort) this.found(account, spot, high.time, least - high.volume);
    else if (isOver) this.found(account, spot, low.time, most - low.volume);
    const isAnew = isShort || isOver || least > high.volume + HAIR || most < low.volume - HAIR;
    if (isAnew || least >= low.volume - HAIR) move(low, least, spot.time, settled.doubt);
    if (isAnew || most <= high.volume + HAIR) move(high, most, spot.time, settled.doubt);
  }

  /** `lacking` is below 0 where the trades come to more than was stated. */
  private found(account: Account, spot: Spot, since: number, lacking: number): void {
    account.findings++;
    if (lacking > 0) account.missing += lacking;
    else account.surplus -= lacking;
    const by = shown(Number(Math.abs(lacking).toFixed(2)));
    const what = (): string =>
      `the trades since ${toIso(since)} come to ${by} ${lacking > 0 ? "less" : "more"} than the rise in stated volume`;
    if (account.samples.length === 0) account.samples.push({ spot, what });
    this.evidence.incident({ instrument: spot.instrument, time: since - this.window }, spot.time + this.window, what);
  }
}
