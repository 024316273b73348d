import { expect, test } from "vitest";
import { BUILT_IN } from "../../shared/judge/catalog.js";
import { type CheckDescription, describeCheck } from "../../shared/judge/checks/describe.js";

const INTRO = `# Checks

<!-- Written from shared/judge/checks/ by \`npm run docs\`. -->

A report has one result for each check: \`{check, status, detail, metrics, samples}\`. \`samples\` holds up to 20 pieces
of evidence, each with its file and 1-based line. \`tickgate checks\` prints this page with the limits of your config.

| Status | Means |
|---|---|
| \`pass\` | Within the limits |
| \`warn\` | Promoted all the same, unless the check is in \`policy.block_on_warn\` |
| \`fail\` | The dataset is held. A check that throws also fails |
| \`skip\` | There was nothing to judge, and \`detail\` says why |

Every structural check runs, even when one fails. The market checks are judged only if none fails, or every failure is
waived. Set a limit as \`limits.{check}.{limit}\` in the [config](configuration.md), where a share is from 0 to 1, or a percentage.`;

function section({ name, title, about, rule, remedy, limits }: CheckDescription): string {
  const rows = limits.map((limit) => `| \`${limit.name}\` | ${limit.shown} | ${limit.about} |`);
  const table = rows.length > 0 ? [["| Limit | Default | Meaning |", "|---|---|---|", ...rows].join("\n")] : [];
  return [`### ${name}`, `**${title ?? name}.** ${about} ${rule}`, ...table, `Usual cause: ${remedy}`].join("\n\n");
}

function chapter(title: string, level: string): string[] {
  const checks = BUILT_IN.checks.filter((check) => check.level === level).map((check) => describeCheck(check));
  return [`## ${title}`, checks.map(({ name }) => `[${name}](#${name})`).join(", "), ...checks.map(section)];
}

test("docs/checks.md is current: `npm run docs` writes it", async () => {
  const page = [INTRO, ...chapter("Structural checks", "structure"), ...chapter("Market checks", "market")];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/checks.md");
});
