import { count, percent } from "../base/wording.js";
import type { Check } from "../judge/checks/check.js";
import { reasonOf } from "../lifecycle/advice.js";
import type { DatasetState } from "../lifecycle/state.js";
import type { Report } from "../model/report.js";
import type { CheckResult } from "../model/result.js";
import { AFFECTED } from "../model/tables.js";

/** What the terminal, the pages and the webhook all say in the same words. */

/** Each table that has a usable share, in the tables' own order. */
export const sharesOf = (usable: Report["usable"] = {}): [string, number][] =>
  AFFECTED.flatMap((table) => (usable[table] === undefined ? [] : [[table, usable[table]] as [string, number]]));

/** Rounded down, so that a share never reads as whole, or as at its limit, when it is not. */
export const shareText = (share: number): string => percent(Math.floor(share * 1e4 + 1e-9) / 1e4);

/** Empty if the shares were not judged. */
export const usableText = (usable: Report["usable"] | undefined): string =>
  sharesOf(usable)
    .map(([table, share]) => `${table} ${shareText(share)}`)
    .join(", ");

/** Why a day has no shares, if it has none. */
export function whyNoShares({ usable, checks }: Report): string | undefined {
  const { status, detail } = checks.find(({ check }) => check === "usable_share") ?? {};
  return status === "skip" && sharesOf(usable).length === 0 ? detail : undefined;
}

/** The `excluded` table counts messages and the ledger counts lines, of which one can hold several. */
export function excludedText({ rows: { excluded = 0 }, lines }: Report): string {
  const whole = (["duplicate", "invalid", "unknown"] as const).map((name) => [lines[name], name] as const);
  const rest = excluded - whole.reduce((sum, [n]) => sum + n, 0);
  const parts = [...whole, [rest, "from lines of several messages"] as const].filter(([n]) => n > 0);
  if (excluded === 0) return "none excluded";
  return `${count(excluded)} excluded: ${parts.map(([n, name]) => `${count(n)} ${name}`).join(", ")}`;
}

export const checkNamed = (checks: readonly Check[], name: string): Check | undefined =>
  checks.find((check) => check.name === name);

export const causeOf = ({ check, cause }: CheckResult, checks: readonly Check[]): string | undefined =>
  cause ?? checkNamed(checks, check)?.remedy;

/** The results that failed, and then those that warned. */
export const problemsOf = (results: readonly CheckResult[]): CheckResult[] =>
  ["fail", "warn"].flatMap((wanted) => results.filter(({ status }) => status === wanted));

/** The dataset's reason, with the plain title of the check that it starts with. */
export const titledReason = (state: DatasetState, checks: readonly Check[]): string =>
  reasonOf(state).replace(/^\w+(?=: )/, (name) => {
    const title = checkNamed(checks, name)?.title;
    return title ? `${name} [${title}]` : name;
  });
