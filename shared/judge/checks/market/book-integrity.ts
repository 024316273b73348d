import { count, counted, percent } from "../../../base/wording.js";
import type { Verdict } from "../../../model/verdict.js";
import { limitsText, skip } from "../../../model/verdict.js";
import { FAULT_KINDS } from "../../book/trust.js";
import type { Scan } from "../check.js";
import { anyWarns, defineCheck, gradeAny } from "../check.js";
import { extent } from "../meters/extent.js";
import { replayedBooks } from "./replayed-books.js";

function mayBeMirrored(scan: Scan, doubt: "untold" | "misread"): Verdict {
  const found = doubt === "untold" ? "nothing shows" : "only late in the recording does it show";
  const detail = `${found} whether NO orders are given at their YES price, so asks may be mirrored: set policy.use_yes_price to true or false, as the recorder subscribes`;
  const { first, last } = scan.shared(extent);
  const { start, end } = scan.recording.window ?? { start: first, end: last };
  return {
    status: "fail",
    detail,
    incidents: [{ instrument: null, ts_start: start, ts_end: end, affects: "book", detail }],
  };
}

export const bookIntegrity = defineCheck({
  name: "book_integrity",
  title: "Order books add up",
  level: "market",
  about:
    "In the rebuilt books: a negative level, a book still crossed after all updates of one timestamp, or a stated best price or checksum that disagrees.",
  rule: "A snapshot replaces the book. Each update that leaves a book wrong counts. A book that is unknown, or is known to have lost data, is not judged until a snapshot or a checksum over all its levels shows it to be right. Those stretches are incidents, whatever the result.",
  remedy:
    "Updates were lost, repeated or reordered before the recorder numbered them. The book is wrong until its next snapshot: the incidents table has those stretches. Have the connector subscribe again after a gap.",
  limits: anyWarns("judged updates"),
  measure(scan) {
    scan.shared(replayedBooks);
    scan.shared(extent);
    return undefined;
  },
  judge(scan, limits) {
    const { rebuild, instruments, evidence } = scan.shared(replayedBooks);
    rebuild.trust.settleDoubts();
    const { judged, unjudged, checksumsCompared, bestsCompared } = rebuild;
    if (judged + unjudged === 0) return skip("there are no book messages");
    const doubt = scan.ledger.pricing?.doubt;
    // Loose captures are not published, so there a guess that nothing speaks against does no harm.
    if (doubt === "misread" || (doubt && scan.recording.window)) return mayBeMirrored(scan, doubt);
    if (judged === 0) {
      return {
        ...skip(`no snapshot comes before any of ${counted(unjudged, "update")}`),
        metrics: { judged, unjudged },
      };
    }
    const { faults } = rebuild.trust;
    const bad = faults.reduce((sum, updates) => sum + updates);
    const byKind = Object.fromEntries(FAULT_KINDS.map((kind, index) => [kind, faults[index]]));
    const share = bad / judged;
    const where = bad > 0 ? `, in ${counted(instruments.size, "instrument")}` : "";
    const numbers = `${count(bad)} of ${count(judged)}${where}; ${count(unjudged)} not judged`;
    return evidence.verdict(
      gradeAny(share, limits),
      `${percent(share)} of updates leave a book wrong (${numbers}; ${limitsText(limits.warn, limits.fail)})`,
      {
        rate: share,
        bad,
        judged,
        unjudged,
        ...byKind,
        checksums_compared: checksumsCompared,
        bests_compared: bestsCompared,
      },
    );
  },
});
