import { sumOf } from "../base/numbers.js";
import { SECOND } from "../base/time.js";
import { lengthOf, union } from "../base/windows.js";
import { counted, lasting, shareText } from "../base/wording.js";
import type { Report } from "../model/report.js";
import type { CheckResult } from "../model/result.js";
import type { Splice } from "./output.js";

/** The result of the check `standby`: what each recording gave, and what is wrong with it. */

export interface Account {
  stream: string;
  /** Why it is not in the day, or how it disagrees. It reads on from the stream's name. */
  problem: string | undefined;
  /** The day is made from this one, and the others fill it. */
  isFirst: boolean;
  /** Of this recording alone. */
  usable: Report["usable"];
  /** How much later than the first it hears a message, or NaN. */
  distance: number;
  splices: readonly Splice[];
}

function figuresOf({ usable, distance, splices }: Account) {
  const shares = Object.values(usable);
  const filled = union(splices.map(({ ts_start, ts_end }) => ({ start: ts_start, end: ts_end + 1 })));
  return {
    usable: shares.length > 0 ? Math.min(...shares) : null,
    splices: splices.length,
    filled_rows: sumOf(splices.map(({ rows }) => rows)),
    filled_seconds: lengthOf(filled) / SECOND,
    distance_seconds: Number.isNaN(distance) ? null : distance / SECOND,
  };
}

function sentenceOf(account: Account, isOwn: boolean, warn: number): { text: string; warns: boolean } {
  const { stream, problem, isFirst, distance } = account;
  const { usable, filled_rows, filled_seconds } = figuresOf(account);
  const isPoor = !isOwn && usable !== null && usable < warn;
  const filled = `filled ${counted(filled_rows, "row")} over ${lasting(filled_seconds * SECOND)}`;
  const isHeard = !isFirst && !problem && !Number.isNaN(distance);
  const said = [
    isFirst ? !isOwn && !problem && "has the day" : filled_rows > 0 ? filled : !problem && "had nothing to fill",
    isHeard && `hears the venue ${lasting(Math.abs(distance))} ${distance < 0 ? "sooner" : "later"}`,
    problem,
    isPoor && `is itself only ${shareText(usable)} usable (warn limit ${shareText(warn)})`,
  ].filter(Boolean);
  return { text: said.length > 0 ? `${stream} ${said.join(", and ")}` : "", warns: isPoor || problem !== undefined };
}

/** `accounts` begin with the stream's own. `confirmed` is the share of the rows for which two recordings were sound. */
export function standbyResult(
  accounts: readonly Account[],
  confirmed: number,
  differences: number,
  warn: number,
): CheckResult {
  const sentences = accounts.map((account, at) => sentenceOf(account, at === 0, warn));
  const said = [
    ...sentences.map(({ text }) => text),
    differences > 0 ? `their books differ in ${counted(differences, "place")}` : "",
    confirmed > 0 ? `two recordings confirm ${shareText(confirmed)} of the day` : "",
  ];
  return {
    check: "standby",
    status: differences > 0 || sentences.some(({ warns }) => warns) ? "warn" : "pass",
    detail: said.filter(Boolean).join("; "),
    metrics: {
      confirmed,
      differences,
      recordings: Object.fromEntries(accounts.map((account) => [account.stream, figuresOf(account)])),
    },
    samples: [],
  };
}
