import { grown } from "../../base/bytes.js";
import { POWERS, SCALE, unitsOf } from "../../model/columns/decimal.js";
import { ASK, BID } from "../../model/tables.js";
import { SEVERAL } from "../thresholds.js";
import { MEMO, PRICE_LOW, SIZE, SIZE_LOW, WIDTH } from "./arena.js";
import { advance, advanceFar, Digits, GROUP } from "./crc.js";
import type { Sides } from "./sides.js";
import { ANY_LEVEL } from "./sides.js";

// What is kept for each instrument.
const PRICE_PLACES = 0;
const SIZE_PLACES = 1;
/** How many more messages may be used to find the places. */
const TRIES = 2;
const STATE = 3;

/** Below this, rounding a product of doubles gives a count of units exactly. */
const USUAL_UNITS = 1e14;

const fits = (low: number, places: number): boolean => Number.isInteger(low / POWERS[SCALE - places]);

/**
 * The CRC32 of a book's best asks and then its best bids: each price, then its size, at the instrument's precision
 * and without the point or leading zeros. Recordings do not say what that precision is, so it is taken to be the one
 * at which a snapshot gives its own checksum. Checksums are signed 32-bit numbers here.
 */
export class Checksums {
  private state = new Int32Array(0);
  /** The arena's fields, in which a level's memo is two words: its share of a CRC, and its number of digits. */
  private words: Int32Array = new Int32Array(0);
  /** The same two words for each side's best levels together, as they were when it was last summed. */
  private sums = new Int32Array(0);
  private readonly digits = new Digits();

  constructor(
    private readonly sides: Sides,
    private readonly levels: number,
  ) {}

  /** Call it at each snapshot: the precision may have changed. */
  restart(instrument: number): void {
    this.state = grown(this.state, STATE * (instrument + 1));
    this.state[STATE * instrument + TRIES] = SEVERAL;
  }

  /** What is kept for the instrument, to be read or written. */
  stateOf(instrument: number): Int32Array {
    this.state = grown(this.state, STATE * (instrument + 1));
    return this.state.subarray(STATE * instrument, STATE * (instrument + 1));
  }

  /** The book's checksum, which is `stated` if they agree. */
  against(instrument: number, stated: number): number {
    const { sides, state } = this;
    const own = this.compute(instrument);
    const tries = STATE * instrument + TRIES;
    // An empty book says nothing of the precision.
    if (state[tries] === 0 || sides.levels(2 * instrument + BID) + sides.levels(2 * instrument + ASK) === 0) return own;
    const agrees = own === stated || this.learn(instrument, stated);
    state[tries] = agrees ? 0 : state[tries] - 1;
    return agrees ? stated : own;
  }

  private compute(instrument: number): number {
    const { fields } = this.sides.arena;
    if (this.words.length !== 2 * fields.length) this.words = new Int32Array(fields.buffer);
    this.sums = grown(this.sums, 4 * (instrument + 1));
    return ~this.withSide(2 * instrument + BID, this.withSide(2 * instrument + ASK, -1));
  }

  /** Looks for the precision at which the book gives `stated`. If there is none, the precision stays as it was. */
  private learn(instrument: number, stated: number): boolean {
    const [price, size] = this.state.subarray(STATE * instrument, STATE * (instrument + 1));
    const leastForSizes = this.leastPlaces(instrument, SIZE_LOW);
    for (let ofPrices = this.leastPlaces(instrument, PRICE_LOW); ofPrices <= SCALE; ofPrices++) {
      for (let ofSizes = leastForSizes; ofSizes <= SCALE; ofSizes++) {
        this.setPlaces(instrument, ofPrices, ofSizes);
        if (this.compute(instrument) === stated) return true;
      }
    }
    this.setPlaces(instrument, price, size);
    return false;
  }

  private setPlaces(instrument: number, price: number, size: number): void {
    const { sides, state } = this;
    state[STATE * instrument + PRICE_PLACES] = price;
    state[STATE * instrument + SIZE_PLACES] = size;
    for (let key = 2 * instrument; key < 2 * instrument + 2; key++) {
      sides.changed[key] |= ANY_LEVEL;
      for (let at = sides.start(key); at < sides.end(key); at++) sides.arena.fields[WIDTH * at + MEMO] = 0;
    }
  }

  private leastPlaces(instrument: number, field: number): number {
    const { sides } = this;
    const { filled, fields } = sides.arena;
    let places = 0;
    for (let key = 2 * instrument; key < 2 * instrument + 2; key++) {
      for (let at = sides.start(key); at < Math.min(sides.end(key), sides.start(key) + this.levels); at++) {
        while (filled[at] === 1 && !fits(fields[WIDTH * at + field], places)) places++;
      }
    }
    return places;
  }

  private withSide(key: number, before: number): number {
    if (this.sides.changed[key] & ANY_LEVEL) this.sum(key);
    return advanceFar(before, this.sums[2 * key + 1]) ^ this.sums[2 * key];
  }

  private sum(key: number): void {
    const { sides, words, sums } = this;
    const { filled } = sides.arena;
    const end = sides.end(key);
    let share = 0;
    let length = 0;
    // Gaps come at random, so they are masked out, which is quicker than skipping them.
    for (let at = sides.start(key), left = this.levels; left > 0 && at < end; left -= filled[at++]) {
      const memo = 2 * (WIDTH * at + MEMO);
      if (words[memo + 1] < filled[at]) this.remember(key >> 1, at);
      const digits = words[memo + 1] & -filled[at];
      share = advance(share, digits) ^ (words[memo] & -filled[at]);
      length += digits;
    }
    sums[2 * key] = share;
    sums[2 * key + 1] = length;
    sides.changed[key] &= ~ANY_LEVEL;
  }

  private remember(instrument: number, at: number): void {
    const { digits, state, words } = this;
    const { ranks, fields } = this.sides.arena;
    digits.clear();
    for (let isPrice = 0; isPrice < 2; isPrice++) {
      const value = isPrice ? Math.abs(ranks[at]) : fields[WIDTH * at + SIZE];
      const low = Math.abs(fields[WIDTH * at + (isPrice ? PRICE_LOW : SIZE_LOW)]);
      const precision = state[STATE * instrument + (isPrice ? PRICE_PLACES : SIZE_PLACES)];
      // A number with more places than the precision keeps them all, so that it cannot pass for a shorter one.
      const places = fits(low, precision) ? precision : SCALE;
      const units = Math.floor(value * POWERS[places] + 0.5);
      if (units >= USUAL_UNITS) {
        this.prependLong(unitsOf(value, low) / 10n ** BigInt(SCALE - places));
        continue;
      }
      const upper = Math.floor(units / GROUP) | 0;
      digits.prepend((units - upper * GROUP) | 0, upper > 0);
      if (upper > 0) digits.prepend(upper, false);
    }
    words[2 * (WIDTH * at + MEMO)] = digits.share;
    words[2 * (WIDTH * at + MEMO) + 1] = digits.length;
  }

  private prependLong(units: bigint): void {
    const group = BigInt(GROUP);
    for (let rest = units; rest > 0n; rest /= group) this.digits.prepend(Number(rest % group), rest >= group);
  }
}
