import type { Fault } from "./fault.js";
import { BAR, type Outcome } from "./trial.js";

export interface Pair extends Outcome {
  feed: string;
  /** Why the venue's data cannot show the fault, if it cannot. */
  unseen: string | undefined;
}

export interface Row {
  fault: Fault;
  /** One for each feed. */
  outcomes: Pair[];
}

export const markdown = (head: readonly string[], rows: readonly (readonly (string | number)[])[]): string =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const rateText = (rate: number): string => (rate === 0 ? "one" : `${rate * 100}%`);

function kindOf({ applies, caught = 1, unseen }: Pair): "n/a" | "caught" | "unseen" | "missed" {
  if (!applies) return "n/a";
  return caught <= BAR ? "caught" : unseen ? "unseen" : "missed";
}

function cell(pair: Pair): string {
  const { caught, held, missedAtTop } = pair;
  const kind = kindOf(pair);
  if (kind !== "caught") return kind === "missed" ? "**missed**" : kind;
  return `${rateText(caught ?? 1)}${held === undefined ? "" : ` / ${rateText(held)}`}${missedAtTop ? " †" : ""}`;
}

export const faultTable = (feeds: readonly string[], rows: readonly Row[]): string =>
  markdown(
    ["Fault", "Rate is of", ...feeds, "Caught by"],
    rows.map(({ fault, outcomes }) => [
      fault.name,
      fault.of,
      ...outcomes.map(cell),
      [...new Set(outcomes.flatMap(({ checks }) => checks))].join(", "),
    ]),
  );

/** The counts, and then each pair that is not caught. */
export function summary(rows: readonly Row[]): string {
  const pairs = rows.flatMap(({ fault, outcomes }) => outcomes.map((pair) => ({ ...pair, fault, kind: kindOf(pair) })));
  const of = (wanted: string): typeof pairs => pairs.filter(({ kind }) => kind === wanted);
  const [caught, unseen, missed] = ["caught", "unseen", "missed"].map(of);
  return [
    `Of ${pairs.length - of("n/a").length} pairs of fault and feed, ${caught.length} are caught at ${rateText(BAR)}, ${unseen.length} cannot be seen in the feed's data, and ${missed.length} are missed.`,
    ...[...unseen, ...missed].map(({ feed, fault, unseen }) => `- ${feed}, ${fault.name}: ${unseen ?? "missed"}`),
  ].join("\n");
}
