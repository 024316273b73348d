import { percent } from "../../base/wording.js";
import type { Check, Limit } from "../checks/check.js";
import type { Limits } from "../checks/runner.js";

/** How the limits of a config stand to one another. */

const shown = ({ unit }: Limit, value: number): string => (unit === "rate" ? percent(value) : String(value));

/** 1 where a higher value is worse, as with a share of bad rows, and -1 where a lower one is, as with coverage. */
const directionOf = ({ limits: { warn, fail } }: Check): number =>
  warn && fail && warn.unit === fail.unit ? Math.sign(fail.default - warn.default) : 0;

/** What is wrong, if a value would fail before it warns. */
export function crossedLimits(check: Check, { warn, fail }: Limits[string]): string | undefined {
  const direction = directionOf(check);
  if (direction === 0 || direction * (warn - fail) <= 0) return undefined;
  const [warns, fails] = [shown(check.limits.warn, warn), shown(check.limits.fail, fail)];
  return `warn (${warns}) is ${direction > 0 ? "above" : "below"} fail (${fails}), so a day would fail before it warns: change one of them`;
}

/** Checks that one fault trips together, with what both count. */
const TWINS = [
  ["ts_continuity", "data_coverage", "the same empty slots"],
  ["nats_continuity", "exchange_seq_gaps", "the same lost messages"],
  ["null_rates", "parquet_vs_jsonl", "the same unreadable messages"],
] as const;

/** A sentence for each failing check whose twin passes under a limit that the config has loosened. */
export function twinNotes(failing: readonly string[], limits: Limits, checks: readonly Check[]): string[] {
  const isLoosened = (name: string): boolean =>
    checks.some(
      (check) => check.name === name && directionOf(check) * (limits[name].fail - check.limits.fail?.default) > 0,
    );
  return TWINS.flatMap(([first, second, counts]) =>
    [
      [first, second],
      [second, first],
    ]
      .filter(([loose, twin]) => failing.includes(twin) && !failing.includes(loose) && isLoosened(loose))
      .map(
        ([loose, twin]) =>
          `The config loosens ${loose}, but ${twin} counts ${counts} and still holds the day. To let it pass, loosen limits.${twin}.fail too (now ${percent(limits[twin].fail)}).`,
      ),
  );
}
