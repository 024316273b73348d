import { issueKey } from "../../../input/decode/issues.js";
import type { Batch, FieldIssue } from "../../../model/batch.js";
import type { Meter } from "../check.js";
import { Samples } from "../samples.js";

/** A feed that puts ids in its keys would otherwise grow the list without end. */
const MOST_UNDECLARED = 1000;

export interface FieldTotal extends Omit<FieldIssue, "lines"> {
  samples: Samples;
}

const WORDING = { undeclared: "is not declared", missing: "is missing", mistyped: "is mistyped" };

/** The fields that are undeclared, missing or mistyped, per message type. */
class FieldIssues implements Meter {
  private readonly totals = new Map<string, FieldTotal>();

  add(batch: Batch): void {
    for (const issue of batch.fieldIssues) {
      const { type, field, problem } = issue;
      const known = this.totals.get(issueKey(issue));
      if (!known && problem === "undeclared" && this.totals.size >= MOST_UNDECLARED) continue;
      const total = known ?? { type, field, problem, count: 0, samples: new Samples() };
      total.count += issue.count;
      for (const line of issue.lines) total.samples.add(batch, line, `${type}: ${field} ${WORDING[problem]}`);
      this.totals.set(issueKey(issue), total);
    }
  }

  with(...problems: FieldIssue["problem"][]): FieldTotal[] {
    return [...this.totals.values()].filter(({ problem }) => problems.includes(problem));
  }
}

export const fieldIssues = (): FieldIssues => new FieldIssues();
