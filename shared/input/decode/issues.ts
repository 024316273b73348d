import { clipped, compareText } from "../../base/wording.js";
import type { FieldIssue } from "../../model/batch.js";
import { MAX_SAMPLES } from "../../model/batch.js";

/** Counts a batch's field issues. A decoder makes each issue once, with `describe`, and notes it line by line. */
export class IssueTally {
  private noted: FieldIssue[] = [];
  /** How many lines to name for each issue. */
  limit = MAX_SAMPLES;

  describe(type: string, field: string, problem: FieldIssue["problem"]): FieldIssue {
    return { type, field: clipped(field), problem, count: 0, lines: [] };
  }

  note(issue: FieldIssue, line: number): void {
    if (issue.count++ === 0) this.noted.push(issue);
    if (issue.lines.length < this.limit && issue.lines.at(-1) !== line) issue.lines.push(line);
  }

  /** The issues noted since the last call. Layouts that share an issue are added together. */
  take(): FieldIssue[] {
    const merged = new Map<string, FieldIssue>();
    for (const issue of this.noted) {
      const { type, field, problem, count, lines } = issue;
      const key = issueKey(issue);
      const total = merged.get(key);
      if (total) {
        total.count += count;
        total.lines = [...new Set([...total.lines, ...lines])].sort((a, b) => a - b).slice(0, this.limit);
      } else merged.set(key, { type, field, problem, count, lines });
      issue.count = 0;
      issue.lines = [];
    }
    this.noted = [];
    // The order of keys in a line changes no report.
    return [...merged.values()].sort((a, b) => a.lines[0] - b.lines[0] || compareText(issueKey(a), issueKey(b)));
  }
}

export const issueKey = ({ type, problem, field }: FieldIssue): string => `${type} ${problem} ${field}`;
