import { shellWord } from "../base/wording.js";
import type { DatasetState } from "../lifecycle/state.js";
import type { Report } from "../model/report.js";
import type { CheckResult, Sample, Status } from "../model/result.js";
import { type Content, type Html, html } from "./html.js";
import type { Tone } from "./outcome.js";
import type { Site } from "./page.js";
import { badge, command, folded, section, table } from "./parts.js";

const SHOWN_SAMPLES = 4;
const TONES: Record<Status, Tone> = { pass: "good", warn: "warn", fail: "bad", skip: "off" };

const evidence = (samples: readonly Sample[]): Html =>
  html`<ul>${samples.map(({ file, line, detail }) => {
    const place = file !== null && html`<span class="soft">${file}${line !== null && `:${line}`}</span> `;
    return html`<li>${place}${detail}</li>`;
  })}</ul>`;

function finding({ check, status, detail, samples }: CheckResult, state: DatasetState, { config, flags }: Site): Html {
  const remedy = config.catalog.checks.find(({ name }) => name === check)?.remedy;
  const waiver = state.waivers.find(({ checks }) => checks.includes(check));
  return html`<div class="card finding ${TONES[status]}">${[
    html`<h3>${check}${badge(TONES[status], status)}${waiver && badge("waived", "waived")}</h3><p>${detail}</p>`,
    samples.length > 0 && folded(samples, SHOWN_SAMPLES, evidence),
    waiver && html`<p><b>Waived by ${waiver.actor}:</b> ${waiver.reason}</p>`,
    remedy && html`<p class="soft"><b>Usual cause.</b> ${remedy}</p>`,
    samples.some(({ line }) => line !== null) &&
      command(`tickgate show ${shellWord(state.id)} --findings ${shellWord(check)}${flags}`),
  ]}</div>`;
}

/** The checks that failed or warned, with their evidence. */
export function findingsSection({ checks }: Report, state: DatasetState, site: Site): Content {
  const found = ["fail", "warn"].flatMap((wanted) => checks.filter(({ status }) => status === wanted));
  if (found.length === 0) return undefined;
  const cards = found.map((result) => finding(result, state, site));
  return section("Findings", "With evidence by file and line", html`<div class="stack">${cards}</div>`);
}

export function checksSection({ checks }: Report, { config }: Site): Html {
  const rows = checks.map(({ check, status, detail }) => [
    html`<code title="${config.catalog.checks.find(({ name }) => name === check)?.about}">${check}</code>`,
    badge(TONES[status], status),
    status === "skip" ? html`<span class="soft">${detail}</span>` : detail,
  ]);
  return section(
    "Checks",
    "",
    html`<div class="card checks">${table(["Check", "Result", "Value and limit"], rows)}</div>`,
  );
}
