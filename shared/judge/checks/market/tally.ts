import { count, percent } from "../../../base/wording.js";
import type { Status } from "../../../model/result.js";
import type { Verdict } from "../../../model/verdict.js";
import { limitsText, skip } from "../../../model/verdict.js";
import type { TypeShare } from "../by-type.js";
import { typeAlone, worstType } from "../by-type.js";
import type { Scan } from "../check.js";
import { Evidence } from "./evidence.js";

/** How much a check judged, how much it could not, and how much it found wanting. */
export class Tally {
  judged = 0;
  unjudged = 0;
  bad = 0;
  readonly evidence: Evidence;
  /** The findings that leave incidents even within the limits. */
  protected certain: Evidence | undefined;
  private readonly badByType: Float64Array;

  constructor(protected readonly scan: Scan) {
    this.evidence = new Evidence(scan);
    this.badByType = new Float64Array(scan.venue.messages.length);
  }

  /** Counts a bad row, against its message type too. */
  protected countBad(type: number): void {
    this.bad++;
    this.badByType[type]++;
  }

  private get worst(): TypeShare | undefined {
    return worstType(this.scan.venue, this.badByType, this.scan.ledger.typeRows);
  }

  /** The share to grade: that of all judged rows, or of one type if that is higher. */
  get worstShare(): number {
    return Math.max(this.share, this.worst?.share ?? 0);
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
    const detail = `${percent(share)} of ${what} (${numbers}; ${limitsText(limits.warn, limits.fail)})${typeAlone(this.worst, share)}`;
    return this.evidence.verdict(status, detail, { rate: this.worstShare, bad, judged, unjudged }, this.certain);
  }
}

/** For limits that are both reached at their value, as "warn at 5%, fail at 50%". */
export const gradeFrom = (share: number, { warn, fail }: Record<"warn" | "fail", number>): Status =>
  share === 0 || share < Math.min(warn, fail) ? "pass" : share < fail ? "warn" : "fail";
