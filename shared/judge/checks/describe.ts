import { count, percent } from "../../base/wording.js";
import type { Check, Limit } from "./check.js";

export interface CheckDescription extends Pick<Check, "name" | "title" | "level" | "about" | "rule" | "remedy"> {
  limits: (Limit & { name: string; value: number; shown: string })[];
}

const SHOWN: Record<Limit["unit"], (value: number) => string> = {
  rate: percent,
  seconds: (value) => `${value} s`,
  number: (value) => (Number.isInteger(value) ? count(value) : String(value)),
};

/** A check as the catalog gives it, with the limits that are in force. */
export function describeCheck(check: Check, inForce: Readonly<Record<string, number>> = {}): CheckDescription {
  const { name, title, level, about, rule, remedy } = check;
  const limits = Object.entries(check.limits).map(([key, limit]) => {
    const value = inForce[key] ?? limit.default;
    return { name: key, value, shown: SHOWN[limit.unit](value), ...limit };
  });
  return { name, title, level, about, rule, remedy, limits };
}
