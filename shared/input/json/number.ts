import { SCALE } from "../../model/columns/decimal.js";
import { Form } from "./layout.js";
import { ESCAPED, ends, mantissas, mark, PLAIN, scales, starts } from "./tape.js";
import { digitPairs, isDigit, joinPairs, MINUS, nonDigits, POINT, ZERO } from "./tokens.js";

const MAX_EXPONENT = 10_000;
/** A `Form` has eight bits for the words of a fraction. */
const MOST_WORD_DIGITS = 31;
/** Below this, rounding has moved a mantissa by far less than 2^31. */
export const LONGEST_MANTISSA = 1e21;

/** Reads the JSON number at `from` onto the tape, four bytes at a time. Returns where it ends, or -1 if there is none. */
export function scanNumber(view: DataView, from: number, slot: number): number {
  let word = view.getInt32(from, true);
  const negative = (word & 0xff) === MINUS;
  let at = from | 0;
  if (negative) {
    at = (at + 1) | 0;
    word = view.getInt32(at, true);
  }
  if ((word & 0xff) === ZERO && isDigit((word >> 8) & 0xff)) return -1;
  // Starting from -0 keeps V8 from compiling this for small integers first.
  let mantissa = -0;
  let first = at;
  let point = -1;
  let next = 0;
  for (; ; word = view.getInt32(at, true)) {
    const others = nonDigits(word);
    const pairs = digitPairs(word);
    if (others === 0) {
      mantissa = mantissa * 10_000 + joinPairs(pairs);
      at = (at + 4) | 0;
      continue;
    }
    if ((others & 0xff) !== 0) next = word & 0xff;
    else if ((others & 0xff00) !== 0) {
      mantissa = mantissa * 10 + (word & 0x0f);
      next = (word >> 8) & 0xff;
      at = (at + 1) | 0;
    } else if ((others & 0xff0000) !== 0) {
      mantissa = mantissa * 100 + (pairs & 0xff);
      next = (word >> 16) & 0xff;
      at = (at + 2) | 0;
    } else {
      mantissa = mantissa * 1000 + ((pairs & 0xff) * 10 + ((word >> 16) & 0x0f));
      next = word >>> 24;
      at = (at + 3) | 0;
    }
    if (at === first) return -1;
    if (next !== POINT || point >= 0) break;
    at = (at + 1) | 0;
    first = at;
    point = at;
  }
  const scale = point < 0 ? 0 : (at - point) | 0;
  mantissas[slot] = negative ? -mantissa : mantissa;
  if ((next | 0x20) === 0x65 || scale > MAX_EXPONENT) return scanExponent(view, from, at, scale, slot);
  mark(slot, from, at, scale);
  return at;
}

function scanExponent(view: DataView, from: number, digitsEnd: number, scale: number, slot: number): number {
  let at = digitsEnd;
  let exponent = 0;
  let sign = 0;
  if ((view.getUint8(at) | 0x20) === 0x65) {
    sign = view.getUint8(++at);
    if (sign === MINUS || sign === 0x2b) at++;
    if (!isDigit(view.getUint8(at))) return -1;
    for (; isDigit(view.getUint8(at)); at++)
      exponent = Math.min(MAX_EXPONENT, exponent * 10 + view.getUint8(at) - ZERO);
  }
  const isHuge = exponent === MAX_EXPONENT || scale > MAX_EXPONENT;
  mark(slot, from, at, isHuge ? PLAIN : sign === MINUS ? scale + exponent : scale - exponent);
  return at;
}

/** The form of the number or string in this slot. */
export function formOf(bytes: Uint8Array, slot: number): Form {
  const [start, end, scale, size] = [starts[slot], ends[slot], scales[slot], Math.abs(mantissas[slot])];
  if (scale === ESCAPED) return Form.Other | Form.Escaped;
  if (scale < 0 || scale > MOST_WORD_DIGITS || size >= LONGEST_MANTISSA) return Form.Other;
  const signs = bytes[start] === MINUS ? 1 : 0;
  let point = start + signs;
  while (isDigit(bytes[point])) point++;
  let stop = bytes[point] === POINT ? point + 1 : point;
  while (isDigit(bytes[stop])) stop++;
  if (stop < end && (bytes[stop + 1] !== MINUS || end - stop > 4)) return Form.Other;
  const isLong = stop < end || scale > SCALE || size > Number.MAX_SAFE_INTEGER;
  const whole = Form.WholeWords << ((point - start - signs) >> 2);
  const fraction = stop > point ? Form.Fraction | (Form.FractionWords << ((stop - point - 1) >> 2)) : 0;
  return (signs * Form.Signed) | whole | fraction | (isLong ? Form.Long : 0);
}
