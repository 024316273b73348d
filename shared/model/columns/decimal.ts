/**
 * An exact DECIMAL(28,12) in two doubles. `value` is the nearest double, which checks compare and compute with.
 * `low` is the last 14 digits of the number counted in units of 10^-12, with the number's sign. `value` is always
 * close enough to give the other 14 digits, so together they lose nothing.
 */
export interface Decimal {
  value: number;
  low: number;
}

export const PRECISION = 28;
export const SCALE = 12;
const LOW_DIGITS = 14;
export const LOW_BASE = 1e14;
const ONE = 1e12;

/** The powers of ten that a double holds exactly. */
export const POWERS = Float64Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));

const NUMBER = /^(-?)(?=\.?\d)(\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

export const isNumberText = (text: string): boolean => NUMBER.test(text);

/** Number text times 10^places, or undefined unless that is a whole number of at most 28 digits. */
export function scaleText(text: string, places: number): bigint | undefined {
  const [, sign, whole, fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction).replace(/^0+/, "");
  let end = digits.length;
  while (end > 0 && digits[end - 1] === "0") end--;
  if (end === 0) return 0n;
  const zeros = places + Number(exponent) - fraction.length + digits.length - end;
  if (zeros < 0 || end + zeros > PRECISION) return undefined;
  return BigInt(sign + digits.slice(0, end) + "0".repeat(zeros));
}

export function setUnits(target: Decimal, units: bigint): void {
  target.value = Number(`${units}e-${SCALE}`);
  target.low = Number(units % BigInt(LOW_BASE));
}

/** Sets `mantissa` times 10^-scale. The mantissa is a safe integer and the scale is from 0 to 12. */
export function setScaled(target: Decimal, mantissa: number, scale: number): void {
  const base = POWERS[scale + LOW_DIGITS - SCALE];
  const value = mantissa / POWERS[scale];
  const rest = value < 100 && value > -100 ? mantissa : mantissa - Math.trunc(mantissa / base) * base;
  // Adding 0 turns -0 into 0.
  target.value = value + 0;
  target.low = rest * POWERS[SCALE - scale] + 0;
}

/** The digits above `low`: the number is `high * 10^14 + low` units. The products err by far less than the rounding. */
export const highOf = (value: number, low: number): number => Math.floor(value * 1e-2 - low * 1e-14 + 0.5);

export const unitsOf = (value: number, low: number): bigint =>
  BigInt(highOf(value, low)) * BigInt(LOW_BASE) + BigInt(low);

/** Replaces p by 1 - p. False, with nothing changed, when that would need more than 28 digits. */
export function complement(target: Decimal): boolean {
  if (Math.abs(target.value) < 50) {
    setScaled(target, ONE - target.low, SCALE);
    return true;
  }
  const units = BigInt(ONE) - unitsOf(target.value, target.low);
  if (units >= 10n ** BigInt(PRECISION)) return false;
  setUnits(target, units);
  return true;
}

export function decimalText(value: number, low: number): string {
  const units = unitsOf(value, low);
  const digits = String(units < 0n ? -units : units).padStart(SCALE + 1, "0");
  const fraction = digits.slice(-SCALE).replace(/0+$/, "");
  return `${units < 0n ? "-" : ""}${digits.slice(0, -SCALE)}${fraction && "."}${fraction}`;
}
