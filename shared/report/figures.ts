import { SECOND, toDate, toIso, toMicros } from "../base/time.js";
import { count, counted, duration, moment, shareText } from "../base/wording.js";
import type { Check } from "../judge/checks/check.js";
import type { Config } from "../judge/config/config.js";
import type { Policy } from "../judge/config/schema.js";
import { reasonOf } from "../lifecycle/advice.js";
import type { DatasetState } from "../lifecycle/state.js";
import { LOSS_CAUSES, LOSS_WORDS, type LossCause, type LossTotals } from "../model/loss.js";
import type { Report } from "../model/report.js";
import type { CheckResult, Incident } from "../model/result.js";
import { AFFECTED } from "../model/tables.js";

/** What the terminal, the pages and the webhook all say in the same words. */

/** Each table that has a usable share, in the tables' own order. */
export const sharesOf = (usable: Report["usable"] = {}): [string, number][] =>
  AFFECTED.flatMap((table) => (usable[table] === undefined ? [] : [[table, usable[table]] as [string, number]]));

/** A day that is still being recorded was judged when it was first seen, so all the rest of it looked lost. */
const isOpen = ({ waiting_for }: DatasetState): boolean => waiting_for === "window";

/** What a day lost, and how much of it can be used. None can of one that was withdrawn or closed. */
export function figuresOf(state: DatasetState, judged: Pick<Report, "usable" | "losses"> | null = state.judged) {
  const isWithdrawn = state.state === "revoked" || state.state === "rejected";
  const { usable = {}, losses = {} } = (!isOpen(state) && judged) || {};
  return { usable: isWithdrawn ? {} : usable, losses };
}

export const usableOf = (state: DatasetState): Report["usable"] => figuresOf(state).usable;
export const lostOf = (state: DatasetState): string => lossText(figuresOf(state).losses);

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

/** What each standby filled, and what two recordings confirm. Undefined for a stream with none. */
export const standbyText = ({ recordings, checks }: Report): string | undefined =>
  recordings && checks.find(({ check }) => check === "standby")?.detail;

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

/** Such as "14 reconnects, 4 min 40 s, longest 30 s", for each cause, the longest in all first. Empty if nothing was lost. */
export const lossText = (losses: LossTotals | undefined): string =>
  lossesOf(losses)
    .map(({ what, count, seconds, longest }) =>
      [what, duration(seconds * SECOND), ...(count > 1 ? [`longest ${duration(longest * SECOND)}`] : [])].join(", "),
    )
    .join("; ");

export const lossesOf = (losses: LossTotals = {}) =>
  LOSS_CAUSES.flatMap((cause) => {
    const total = losses[cause];
    return total?.count ? { cause, what: counted(total.count, ...LOSS_WORDS[cause]), ...total } : [];
  }).sort((a, b) => b.seconds - a.seconds);

export const clock = (micros: number, length = 5): string => toIso(micros).slice(11, 11 + length);

/** Such as "10:00:00 to 10:40:00". If either end lies on another date than the day's, both have their dates. */
export function timesText(date: string, { ts_start, ts_end }: Pick<Incident, "ts_start" | "ts_end">): string {
  const isDated = toDate(ts_start) !== date || toDate(ts_end) !== date;
  return [ts_start, ts_end].map((time) => `${isDated ? `${toDate(time)} ` : ""}${clock(time, 8)}`).join(" to ");
}

/** The times in which one cause lost data of all instruments, the longest first. Like the totals, they count only the day's part. */
export function holesOf({ incidents, window }: Report, wanted: LossCause): Incident[] {
  const first = window ? toMicros(window.start) : 0;
  const lengthOf = ({ ts_start, ts_end }: Incident): number => ts_end - Math.max(ts_start, first);
  return incidents
    .filter((hole) => hole.cause === wanted && hole.instrument === null && lengthOf(hole) >= 0)
    .sort((a, b) => lengthOf(b) - lengthOf(a));
}

/** A stored reason or detail, on one line and with its ISO times as people write them. */
export const readable = (text: string): string =>
  text.replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, moment).replace(/[\t\r\n]+/g, " ");

/** A stored reason names checks. Here each has its title first, as in "Bid above ask (crossed_quotes): 9% of quotes". */
export function titled(reason: string, checks: readonly Check[]): string {
  const withTitle = (name: string): string => {
    const title = checkNamed(checks, name)?.title;
    return title ? `${title} (${name})` : name;
  };
  return readable(reason)
    .replace(/^\w+(?=: )/, withTitle)
    .replace(/(?<=(?:^|; )(?:warnings:|waived:|also) )[\w, ]+(?=;|$)/g, (names) => names.replace(/\w+/g, withTitle));
}

/** Working a stream's settings out is slow, and a list has many days of each stream. */
export function policiesOf(config: Config): (feed: string, stream: string) => Policy {
  const known = new Map<string, Policy>();
  return (feed, stream) => {
    const policy = known.get(`${feed}/${stream}`) ?? config.settings(feed, stream).policy;
    known.set(`${feed}/${stream}`, policy);
    return policy;
  };
}

/** The first thing to know of a dataset. */
export function headline(state: DatasetState, config: Config): string {
  const { attention_below: limit } = config.settings(state.feed, state.stream).policy;
  const low = sharesOf(state.judged?.usable).filter(([, share]) => state.state === "promoted" && share < limit);
  const reason = titled(reasonOf(state), config.catalog.checks);
  if (low.length === 0 || state.error !== null) return reason;
  const shares = low.map(([table, share]) => `${shareText(share)} of ${table}`).join(", ");
  return `Little is usable: ${shares}${state.judged?.status === "pass" ? "" : `; ${reason}`}`;
}
