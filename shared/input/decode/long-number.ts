import { type Decimal, POWERS, SCALE } from "../../model/columns/decimal.js";
import { LONGEST_MANTISSA } from "../json/number.js";
import { digitPairs, joinPairs, nonDigits } from "../json/tokens.js";

/**
 * Numbers of 16 to 21 digits, which a venue that prints doubles sends in every line. The scanner's mantissa has been
 * rounded, so what it lost is found again, and the arithmetic is done in pairs of doubles. No string is made.
 */

const MOST_SCALE = 60;
const TENS = Float64Array.from({ length: MOST_SCALE + 1 }, (_, n) => Number(10n ** BigInt(n)));
const TENS_LOST = TENS.map((ten, n) => Number(10n ** BigInt(n) - BigInt(ten)));
const TENTHS = TENS.map((ten) => 1 / ten);
const SPLIT = 2 ** 27 + 1;

/** What the double `a * b` lacks of the true product (Dekker). */
function productError(a: number, b: number): number {
  const aHigh = SPLIT * a - (SPLIT * a - a);
  const bHigh = SPLIT * b - (SPLIT * b - b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** What `size` lacks of the digits of the JSON number from `start` to `end`. The two agree above their low 32 bits. */
export function lostDigits(view: DataView, start: number, end: number, size: number): number {
  let low = 0;
  for (let at = start; at < end; at++) {
    const word = view.getInt32(at, true);
    const byte = word & 0xff;
    if (nonDigits(word) === 0) {
      low = (Math.imul(low, 10_000) + joinPairs(digitPairs(word))) | 0;
      at += 3;
    } else if (byte > 0x39) break;
    else if (byte >= 0x30) low = (Math.imul(low, 10) + byte - 0x30) | 0;
  }
  return (low - (size | 0)) | 0;
}

/** The double nearest to `(size + lost) / 10^scale`. NaN if that is out of reach, or too close to a tie to tell. */
export function nearest(size: number, lost: number, scale: number): number {
  if (!(size < LONGEST_MANTISSA && scale >= 0 && scale <= MOST_SCALE)) return Number.NaN;
  const ten = TENS[scale];
  const guess = size * TENTHS[scale];
  const step = (size - guess * ten - productError(guess, ten) + lost - guess * TENS_LOST[scale]) * TENTHS[scale];
  const value = guess + step * 1.000001;
  return value === guess + step * 0.999999 ? value : Number.NaN;
}

/** Sets `sign * (size + lost) / 10^scale`. False, with nothing set, where `nearest` gives up or it does not fit. */
export function setLong(target: Decimal, sign: number, size: number, lost: number, scale: number): boolean {
  const value = nearest(size, lost, scale);
  if (!(value < 1e15 && scale <= SCALE)) return false;
  const base = POWERS[scale + 2];
  const high = Math.floor(size / base);
  const rest = size - high * base - productError(high, base) + lost;
  target.value = sign * value;
  target.low = sign * (rest - Math.floor(rest / base) * base) * POWERS[SCALE - scale] + 0;
  return true;
}

/** `(size + lost) / 10^digits`, rounded down. NaN if that is out of reach. */
export function withoutDigits(size: number, lost: number, digits: number): number {
  if (!(size < LONGEST_MANTISSA && digits < POWERS.length)) return Number.NaN;
  const base = POWERS[digits];
  const high = Math.floor(size / base);
  const rest = size - high * base - productError(high, base) + lost;
  return high < Number.MAX_SAFE_INTEGER && Math.abs(rest) < Number.MAX_SAFE_INTEGER
    ? high + Math.floor(rest / base)
    : Number.NaN;
}
