import { type Decimal, POWERS, SCALE, setScaled, setUnits } from "../../model/columns/decimal.js";

const TWO_32 = 2 ** 32;
/** A remainder of this, times 2^32, is still a safe integer. */
const [MILLION, MILLION_DIGITS] = [1e6, 6];

/** A 96-bit two's complement integer, the lowest word first. */
export const unitsOfWords = (word0: number, word1: number, word2: number): bigint =>
  (BigInt(word2) << 64n) + (BigInt(word1 >>> 0) << 32n) + BigInt(word0 >>> 0);

/** Sets a count of 10^-12 that is given in the same way. */
export function setWords(target: Decimal, word0: number, word1: number, word2: number): void {
  const upper = word2 * TWO_32 + (word1 >>> 0);
  const units = upper * TWO_32 + (word0 >>> 0);
  if (Math.abs(units) <= Number.MAX_SAFE_INTEGER) {
    setScaled(target, units, SCALE);
    return;
  }
  // Most larger numbers end in zeros, and are safe integers without them.
  const upperMillions = Math.floor(upper / MILLION);
  const lower = (upper - upperMillions * MILLION) * TWO_32 + (word0 >>> 0);
  const lowerMillions = Math.floor(lower / MILLION);
  let rest = (lower - lowerMillions * MILLION) | 0;
  let digits = MILLION_DIGITS;
  for (; digits > 0 && rest % 10 === 0; digits--) rest = (rest / 10) | 0;
  const mantissa = (upperMillions * TWO_32 + lowerMillions) * POWERS[digits] + rest;
  if (Math.abs(mantissa) < 2 ** 52 && Math.abs(upper) < 2 ** 52) {
    setScaled(target, mantissa, SCALE - MILLION_DIGITS + digits);
  } else setUnits(target, unitsOfWords(word0, word1, word2));
}
