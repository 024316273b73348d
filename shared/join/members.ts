import { lasting, listed } from "../base/wording.js";
import type { Recording } from "../input/listing/recording.js";
import type { Assessment } from "../judge/assess.js";
import { CLOCK_SLACK } from "../judge/thresholds.js";
import type { Names } from "../model/columns/names.js";
import { marketRows } from "../model/report.js";
import { AFFECTED } from "../model/tables.js";
import type { Precedent } from "./closing.js";
import type { Spool } from "./spool.js";
import { wrongThroughout } from "./verdict.js";

/** A recording that has been judged alone. */
export interface Judged extends Assessment {
  stream: string;
  recording: Recording;
  spool: Spool;
}

export const ABSENT = "has no recording of this day";

export interface Choice {
  /** Those that can be joined. The day is made from the first. */
  chosen: Judged[];
  /** By stream, why each other one cannot. */
  problems: Map<string, string>;
  /** The day is made from a standby that may have recorded something else. */
  isStrange: boolean;
}

export const hasData = ({ report }: Judged): boolean => marketRows(report) > 0 && report.rows_in_window !== 0;

/** `precedent` is given if the stream's own recording has no data, so that nothing of this day can vouch for a standby. */
export function choose(all: readonly Judged[], names: Names, waived: readonly string[], precedent?: Precedent): Choice {
  const faultsOf = ({ report }: Judged): string[] => wrongThroughout(report, waived);
  const strangenessOf = (one: Judged): string | undefined => {
    if (!precedent) return undefined;
    const { date, instruments, unlike } = precedent;
    if (unlike.includes(one.stream)) return `mostly disagreed with ${all[0].stream} on ${date}`;
    const isAlike = instruments.size === 0 || instrumentsOf(one, names).some((name) => instruments.has(name));
    return isAlike ? undefined : `has none of the instruments that ${all[0].stream} had on ${date}`;
  };
  const recorded = all.filter(hasData);
  const familiar = recorded.filter((one) => !strangenessOf(one));
  const [earliest = all[0]] = [...familiar, ...recorded];
  // A scrap of the day does not take the place of a recording that an operator could release.
  const canLead = (one: Judged): boolean =>
    faultsOf(one).length === 0 &&
    shareInstruments(one, earliest, names) &&
    2 * marketRows(one.report) >= marketRows(earliest.report);
  const first = familiar.find(canLead) ?? earliest;

  const problemOf = (one: Judged): string | undefined => {
    if (one.recording.files.length === 0) return ABSENT;
    if (!recorded.includes(one)) return "has no data of this day that can be read";
    if (one === first || !familiar.includes(one)) return strangenessOf(one);
    if (!shareInstruments(one, first, names)) return `has none of the instruments of ${first.stream}`;
    const distance = Math.abs(one.spool.delay - first.spool.delay);
    if (distance > CLOCK_SLACK)
      return `has a clock that is ${lasting(distance)} from that of ${first.stream}, and fills nothing`;
    const faults = faultsOf(one).filter((check) => !faultsOf(first).includes(check));
    return faults.length > 0 ? `fails ${listed(faults)}, and is left out` : undefined;
  };
  const problems = new Map<string, string>();
  for (const one of all) {
    const problem = problemOf(one);
    if (problem) problems.set(one.stream, problem);
  }
  const chosen = [first, ...all.filter((one) => one !== first && !problems.has(one.stream))];
  return { chosen, problems, isStrange: recorded.length > 0 && familiar.length === 0 };
}

const instrumentsOf = ({ spool }: Judged, names: Names): string[] =>
  Array.from({ length: names.size }, (_, id) => id)
    .filter((id) => AFFECTED.some((table) => spool.lives[table].of(id)))
    .map((id) => names.text(id));

function shareInstruments(a: Judged, b: Judged, names: Names): boolean {
  const ofB = new Set(instrumentsOf(b, names));
  return a === b || instrumentsOf(a, names).some((name) => ofB.has(name));
}
