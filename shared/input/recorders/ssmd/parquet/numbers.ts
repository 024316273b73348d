import type { Cell } from "../../../../model/cell.js";
import { type Decimal, POWERS, SCALE, setScaled } from "../../../../model/columns/decimal.js";
import { Outcome, parseDecimal } from "../../../decode/values.js";

/** From the ways in which a Parquet column holds a number. Each has a quick way for usual values. */

const WORD = 2 ** 32;
/** No two decimals of up to 15 digits have the same nearest double. */
const DISTINCT = 1e15;
const [ZERO, POINT] = [0x30, 0x2e];

/** Integers of any width as doubles. One past 2^53 comes out rounded, and so shows as unsafe. */
export function readIntegers(values: ArrayLike<number> | BigInt64Array | BigUint64Array, n: number, out: Float64Array) {
  if (!(values instanceof BigInt64Array || values instanceof BigUint64Array)) {
    for (let row = 0; row < n; row++) out[row] = values[row];
    return;
  }
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * n);
  const signed = values instanceof BigInt64Array;
  for (let row = 0; row < n; row++) {
    const high = words[2 * row + 1];
    out[row] = (signed ? high : high >>> 0) * WORD + (words[2 * row] >>> 0);
  }
}

/** Nanoseconds are past 2^53, so they are divided a word at a time. Digits below the microsecond are dropped. */
export function readNanoseconds(values: BigInt64Array, n: number, out: Float64Array): void {
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * n);
  for (let row = 0; row < n; row++) {
    const high = words[2 * row + 1];
    const whole = Math.floor(high / 1000);
    out[row] = whole * WORD + Math.floor(((high - 1000 * whole) * WORD + (words[2 * row] >>> 0)) / 1000);
  }
}

/** A double stands for the shortest decimal that reads back as it. */
export function decimalOfDouble(value: number, cell: Cell): Outcome {
  let scale = SCALE;
  const size = Math.abs(value);
  while (scale > 0 && size * POWERS[scale] >= DISTINCT) scale--;
  const mantissa = Math.round(value * POWERS[scale]);
  if (mantissa / POWERS[scale] !== value || size >= DISTINCT) return parseDecimal(String(value), 0, cell);
  setScaled(cell, mantissa, scale);
  return Outcome.Read;
}

/** Reads up to 15 digits, with up to 12 of them after a point. False for any other text. */
export function plainDecimal(bytes: Uint8Array, start: number, end: number, target: Decimal): boolean {
  let mantissa = 0;
  let scale = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) mantissa = mantissa * 10 + digit;
    else if (bytes[at] === POINT && scale === 0 && at + 1 < end) scale = end - at - 1;
    else return false;
  }
  if (mantissa >= DISTINCT || scale > SCALE) return false;
  setScaled(target, mantissa, scale);
  return true;
}

/** Writes a safe integer's digits at `at`, and returns where they end. */
export function writeDigits(value: number, bytes: Uint8Array, at: number): number {
  let first = at;
  if (value < 0) bytes[first++] = 0x2d;
  let rest = Math.abs(value);
  let end = first + 1;
  while (rest >= POWERS[end - first]) end++;
  for (let place = end - 1; place >= first; place--) {
    const digit = rest % 10;
    bytes[place] = ZERO + digit;
    rest = (rest - digit) / 10;
  }
  return end;
}
