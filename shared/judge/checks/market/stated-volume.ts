import { z } from "zod";
import { grown } from "../../../base/bytes.js";
import type { Batch } from "../../../model/batch.js";
import { OffBook } from "../../facts/off-book.js";
import { byName, carriedOver } from "../../state/midnight.js";
import { LONGEST_LAG } from "../../thresholds.js";
import type { Meter, Scan } from "../check.js";
import { Queues } from "../meters/queues.js";
import type { Spot } from "./evidence.js";

/** Sizes have two decimals, and sums of doubles drift by far less. A coin's volume can be so large that they do not. */
const [HAIR, DRIFT] = [1e-3, 1e-12];
/** Bounds the memory of an instrument whose clock stands still. */
const MOST_WAITING = 10_000;

// What is kept for each instrument. ALL is its trades so far, and SETTLED those that every waiting quote must include.
// LOW and HIGH are the ends of the range that the volume from before the recording can lie in.
const [ALL, SETTLED, LOW, HIGH, QUOTES, FIRST_QUOTE, WIDTH] = [0, 2, 4, 7, 10, 11, 12];
// Each is a volume, then how much a stated one may differ from it (block trades, and what rounding hides), and for an
// end of the range the time of the quote that set it.
const [DOUBT, TIME] = [1, 2];

/** Bounds the memory of a ruined day. Past it, an instrument's last finding grows. */
const MOST_FINDINGS = 200_000;

export interface Account {
  traded: number;
  quotes: number;
}

/** From `start` to the quote at `time`, the trades come to this much less than the stated volume rose. Below 0, to more. */
export interface Shortfall extends Spot {
  start: number;
  lacking: number;
}

/** Each instrument that traded, the least and most that its volume can be as the day ends, and when it was last stated. */
const closingVolumes = z.array(z.tuple([z.string(), z.number(), z.number(), z.number()]));

/**
 * A quote's volume is what traded before the recording, and the trades since. A quote can lead or trail them by a few
 * seconds, so each gives a range for the first part. When two ranges do not meet, the trades between them are wrong.
 */
export class StatedVolume implements Meter {
  readonly shortfalls: Shortfall[] = [];
  private readonly offBook: OffBook;
  private readonly rounding: number;
  private state = new Float64Array(0);
  private instruments = 0;
  /** The totals after each trade that is not settled, and the quotes that wait, with their volume, file and line. */
  private readonly recent = new Queues();
  private readonly waiting = new Queues();
  private readonly last = new Map<number, Shortfall>();

  constructor(
    private readonly scan: Scan,
    private readonly window: number,
    /** Old trades drop out of the sum, so it can rise by less than the trades, but never by more. */
    readonly rolls: boolean,
  ) {
    this.offBook = new OffBook(scan);
    this.rounding = scan.source.isRounded ? 1 : 0;
    for (const [name, least, most, time] of carriedOver(scan, "trades_vs_volume", closingVolumes) ?? []) {
      const id = scan.names.idOf(name);
      this.reserve();
      this.move(WIDTH * id + LOW, least, time, 0);
      this.move(WIDTH * id + HIGH, most, time, 0);
    }
  }

  /** The instruments that have both trades and stated volumes. */
  accounts(): [number, Account][] {
    return Array.from({ length: this.instruments }, (_, id) => id)
      .filter((id) => this.state[WIDTH * id + ALL] > 0 && this.state[WIDTH * id + QUOTES] > 0)
      .map((id) => {
        const [traded, quotes] = [ALL, QUOTES].map((field) => this.state[WIDTH * id + field]);
        return [id, { traded, quotes }];
      });
  }

  carry(): z.infer<typeof closingVolumes> {
    const end = this.scan.recording.window?.end ?? 0;
    const entries = this.accounts().map(([id]): [number, number, number, number] => {
      this.settleBefore(id, end - this.window);
      const own = this.state.subarray(WIDTH * id);
      const least = own[LOW] + own[SETTLED] - (own[ALL + DOUBT] - own[LOW + DOUBT]);
      const most = own[HIGH] + own[ALL] + (own[ALL + DOUBT] - own[HIGH + DOUBT]);
      return [id, Number(least.toFixed(4)), Number(most.toFixed(4)), Math.min(own[LOW + TIME], own[HIGH + TIME])];
    });
    return byName(this.scan, entries);
  }

  add({ trades, quotes, lines }: Batch): void {
    this.reserve();
    const { instrument, time, line } = quotes;
    for (let trade = 0, quote = 0; trade < trades.length || quote < quotes.length; ) {
      if (quote === quotes.length || (trade < trades.length && trades.line[trade] <= line[quote])) {
        this.addTrade(trades, trade++);
        continue;
      }
      const row = quote++;
      const volume = (this.scan.facts.kinds.of(instrument[row]).inverse ? quotes.volume_quote : quotes.volume)[row];
      if (Number.isNaN(time[row] + volume)) continue;
      if (this.rolls) {
        // The sum that answers a subscription can be older than the first trades that are sent.
        const first = WIDTH * instrument[row] + FIRST_QUOTE;
        this.state[first] ||= time[row];
        if (time[row] < this.state[first] + this.window) continue;
      }
      this.judgeBefore(instrument[row], time[row]);
      this.waiting.push(instrument[row], time[row], volume, lines.file[line[row]], lines.number[line[row]]);
    }
  }

  /** Trades that a quote of the last seconds includes may not have come yet, so it is not judged. */
  finish(end: number): void {
    for (let id = 0; id < this.instruments; id++) this.judgeBefore(id, end);
  }

  private reserve(): void {
    const { size } = this.scan.names;
    this.state = grown(this.state, WIDTH * size);
    this.recent.reserve(size);
    this.waiting.reserve(size);
    while (this.instruments < size) this.forgetRange(this.instruments++);
  }

  private forgetRange(id: number): void {
    this.state[WIDTH * id + LOW] = Number.NEGATIVE_INFINITY;
    this.state[WIDTH * id + HIGH] = Number.POSITIVE_INFINITY;
  }

  private move(bound: number, volume: number, time: number, doubt: number): void {
    this.state[bound] = volume;
    this.state[bound + TIME] = time;
    this.state[bound + DOUBT] = doubt;
  }

  private addTrade({ instrument, time, size, is_paged, is_snapshot, trade_type }: Batch["trades"], row: number): void {
    if (is_paged[row] === 1 || is_snapshot[row] === 1 || Number.isNaN(time[row] + size[row])) return;
    const { state } = this;
    const id = instrument[row];
    const all = WIDTH * id + ALL;
    this.judgeBefore(id, time[row]);
    state[all] += size[row];
    state[all + DOUBT] += (this.offBook.has(trade_type[row]) ? size[row] : 0) + this.rounding;
    this.recent.push(id, time[row], state[all], state[all + DOUBT], 0);
    this.settleBefore(id, time[row] - this.window - LONGEST_LAG);
  }

  private settleBefore(id: number, time: number): void {
    const { recent, state } = this;
    while (recent.oldest(id) < time || recent.length(id) > MOST_WAITING) {
      const entry = recent.shift(id);
      state[WIDTH * id + SETTLED] = recent.numbers[entry + 1];
      state[WIDTH * id + SETTLED + DOUBT] = recent.numbers[entry + 2];
    }
  }

  private judgeBefore(id: number, now: number): void {
    const { waiting } = this;
    while (now - waiting.oldest(id) > this.window || waiting.length(id) > MOST_WAITING)
      this.judge(id, waiting.shift(id));
  }

  private judge(id: number, entry: number): void {
    const { state } = this;
    const time = this.waiting.numbers[entry];
    const volume = this.waiting.numbers[entry + 1];
    const at = WIDTH * id;
    this.settleBefore(id, time - this.window);
    // A running sum that is lower than on the day before has begun anew.
    if (state[at + QUOTES]++ === 0 && volume < state[at + LOW] - HAIR) this.forgetRange(id);
    const low = state[at + LOW];
    const high = state[at + HIGH];
    const least = volume - state[at + ALL];
    const most = volume - state[at + SETTLED];
    const slack = HAIR + DRIFT * volume + state[at + ALL + DOUBT] + this.rounding;
    const isShort = least - high > slack - state[at + HIGH + DOUBT];
    const isOver = low - most > slack - state[at + LOW + DOUBT];
    if (isShort) this.found(id, entry, state[at + HIGH + TIME], least - high);
    else if (isOver && !this.rolls) this.found(id, entry, state[at + LOW + TIME], most - low);
    const isAnew = isShort || isOver || least > high + HAIR || most < low - HAIR;
    if (isAnew || least >= low - HAIR) this.move(at + LOW, least, time, state[at + SETTLED + DOUBT]);
    if (isAnew || most <= high + HAIR) this.move(at + HIGH, most, time, state[at + SETTLED + DOUBT]);
  }

  private found(instrument: number, entry: number, start: number, lacking: number): void {
    const [time, , file, line] = this.waiting.numbers.subarray(entry, entry + 4);
    const last = this.last.get(instrument);
    if (last && this.shortfalls.length >= MOST_FINDINGS) {
      Object.assign(last, { time, lacking: last.lacking + Math.sign(last.lacking) * Math.abs(lacking) });
      return;
    }
    const found = { instrument, start, time, lacking, place: { file: this.scan.recording.files[file].name, line } };
    this.shortfalls.push(found);
    this.last.set(instrument, found);
  }
}
