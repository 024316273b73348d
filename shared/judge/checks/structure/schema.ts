import { listed } from "../../../base/wording.js";
import type { Batch } from "../../../model/batch.js";
import type { Verdict } from "../../../model/verdict.js";
import { defineCheck, type Meter, type Scan } from "../check.js";
import { type FieldTotal, fieldIssues } from "../meters/field-issues.js";

/** The evidence is shared out, so that one field that is in every line does not take it all. */
const FIELDS_SHOWN = 10;

/** Fewer quotes than this can all be of empty books. */
const ENOUGH_QUOTES = 100;

/** Per message type, the quotes so far, until one has a bid or an ask. No single quote needs either. */
class SidelessQuotes implements Meter {
  readonly counts: Float64Array;

  constructor({ venue }: Scan) {
    this.counts = new Float64Array(venue.messages.length);
  }

  add({ quotes: { length, type, bid_price, ask_price } }: Batch): void {
    const { counts } = this;
    for (let row = 0; row < length; row++) {
      if (counts[type[row]] < 0) continue;
      counts[type[row]] = Number.isNaN(bid_price[row]) && Number.isNaN(ask_price[row]) ? counts[type[row]] + 1 : -1;
    }
  }
}

const nameOf = ({ type, field }: FieldTotal): string => `${type}.${field}`;

/** The issues of the fields that no message of their type has right. */
function brokenThroughout({ venue, ledger }: Scan, issues: readonly FieldTotal[]): FieldTotal[] {
  return issues.filter((issue) => {
    const messages = ledger.typeElements[venue.messages.findIndex(({ type }) => type === issue.type)];
    const broken = issues.filter((other) => nameOf(other) === nameOf(issue)).reduce((sum, { count }) => sum + count, 0);
    return broken >= messages;
  });
}

function judgeFields(scan: Scan, { counts }: SidelessQuotes): Verdict {
  const issues = scan.shared(fieldIssues);
  const undeclared = issues.with("undeclared");
  const broken = brokenThroughout(scan, issues.with("missing", "mistyped"));
  const metrics = { undeclared: undeclared.map(nameOf), broken: [...new Set(broken.map(nameOf))] };
  const samples = [...broken, ...undeclared].flatMap((issue) =>
    issue.samples.list.slice(0, scan.sampleLimit / FIELDS_SHOWN),
  );
  const sideless = scan.venue.messages.filter((_, index) => counts[index] >= ENOUGH_QUOTES).map(({ type }) => type);
  const noSides = `no ${listed(sideless)} message has a bid or an ask`;
  const renamed = undeclared.filter(({ type }) => sideless.includes(type)).map(nameOf);
  if (renamed.length > 0)
    return { status: "fail", detail: `${noSides}, and these are not declared: ${listed(renamed)}`, metrics, samples };
  if (broken.length > 0) {
    const isStray = broken.every(({ count }) => count === 1) && scan.ledger.totalRows > 0;
    const names = listed(broken.map((issue) => `${nameOf(issue)} is ${issue.problem}`));
    return { status: isStray ? "warn" : "fail", detail: `in every message of its type, ${names}`, metrics, samples };
  }
  if (sideless.length > 0) return { status: "warn", detail: noSides, metrics, samples };
  if (undeclared.length > 0)
    return { status: "warn", detail: `not declared: ${listed(metrics.undeclared)}`, metrics, samples };
  return { status: "pass", detail: "every field is declared, and none is missing or mistyped throughout", metrics };
}

export const schema = defineCheck({
  name: "schema",
  level: "structure",
  about: "Messages have the fields that are declared for their type, and the recorder's Parquet files the columns.",
  rule: "Warns on a field that is not declared. Fails when a required field is missing, or any field is mistyped, in every message of its type; if that is one message among others, it warns. It also warns when none of a type's 100 or more quotes has a bid or an ask, and fails if that type has undeclared fields too. A Parquet file fails by its own columns, or warns if it only lies beside raw lines.",
  remedy:
    "The venue changed its messages. A new field is safe to promote, but no column keeps it. A renamed or retyped one needs a change to the venue's declaration, and then a replay.",
  limits: {},
  measure(scan) {
    scan.shared(fieldIssues);
    return new SidelessQuotes(scan);
  },
  judge: (scan, _limits, quotes) => scan.source.audit({ of: "fields", own: () => judgeFields(scan, quotes) }),
});
