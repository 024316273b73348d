import { count, percent } from "../../../base/wording.js";
import type { Status } from "../../../model/result.js";
import type { Verdict } from "../../../model/verdict.js";
import { limitsText, skip } from "../../../model/verdict.js";
import type { Scan } from "../check.js";
import { Evidence } from "./evidence.js";

/** How much a check judged, how much it could not, and how much it found wanting. */
export class Tally {
  judged = 0;
  unjudged = 0;
  bad = 0;
  readonly evidence: Evidence;

  constructor(scan: Scan) {
    this.evidence = new Evidence(scan);
  }

  get share(): number {
    return this.bad / this.judged;
  }

  /** For a check that judged nothing. */
  skip(why: string): Verdict {
    return { ...skip(why), metrics: { judged: 0, unjudged: this.unjudged } };
  }

  /** `what` follows the share, as in "2% of quotes are crossed". */
  verdict(status: Status, what: string, limits: Record<"warn" | "fail", number>): Verdict {
    const { share, bad, judged, unjudged } = this;
    const numbers = `${count(bad)} of ${count(judged)}; ${count(unjudged)} not judged`;
    const detail = `${percent(share)} of ${what} (${numbers}; ${limitsText(limits.warn, limits.fail)})`;
    return this.evidence.verdict(status, detail, { rate: share, bad, judged, unjudged });
  }
}

/** For limits that are both reached at their value, as "warn at 5%, fail at 50%". */
export const gradeFrom = (share: number, { warn, fail }: Record<"warn" | "fail", number>): Status =>
  share === 0 || share < Math.min(warn, fail) ? "pass" : share < fail ? "warn" : "fail";
