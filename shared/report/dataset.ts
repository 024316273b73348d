import { messageOf } from "../base/errors.js";
import { count, counted, shellWord } from "../base/wording.js";
import { nextCommand, reasonOf } from "../lifecycle/advice.js";
import type { Platform } from "../lifecycle/ports.js";
import { loadReport } from "../lifecycle/reports.js";
import type { DatasetState, HistoryEvent } from "../lifecycle/state.js";
import type { Report } from "../model/report.js";
import { marketRows } from "../model/report.js";
import { activitySection, incidentsSection } from "./activity.js";
import { checksSection, findingsSection } from "./checks.js";
import { type Content, type Html, html } from "./html.js";
import { ledgerSection } from "./ledger.js";
import { outcomeOf } from "./outcome.js";
import { page, type Site } from "./page.js";
import { badge, command, moment, section, table, tile } from "./parts.js";

export interface Dataset {
  state: DatasetState;
  history: HistoryEvent[];
  report?: Report;
  /** Why the stored report cannot be shown. */
  fault?: string;
}

export async function loadDataset(platform: Platform, state: DatasetState): Promise<Dataset> {
  const history = await platform.state.history(state.id);
  try {
    return { state, history, report: state.report === null ? undefined : await loadReport(platform, state.report) };
  } catch (error) {
    return { state, history, fault: messageOf(error) };
  }
}

function lead({ state, fault }: Dataset, { flags }: Site): Html {
  const { tone, label } = outcomeOf(state);
  const published = state.published_revision;
  const standing =
    published === state.revision
      ? `Revision ${published} is published.`
      : `Revision ${state.revision} is not published${published === null ? "" : `: revision ${published} is`}.`;
  const next =
    nextCommand(state) ?? `tickgate ${state.state === "promoted" ? "verify" : "show"} ${shellWord(state.id)}`;
  return html`<div class="lead">${[
    html`<h1>${state.id}${badge(tone, label)}</h1><p>${reasonOf(state)}</p>`,
    fault && html`<p class="card finding bad">The checks cannot be shown: ${fault}</p>`,
    html`<small>${standing} The command to run next:</small>`,
    command(next + flags),
  ]}</div>`;
}

function tiles(report: Report): Html {
  const { checks, lines, rows, incidents, raw_files } = report;
  const [passed, warned, failed, skipped] = ["pass", "warn", "fail", "skip"].map(
    (wanted) => checks.filter(({ status }) => status === wanted).length,
  );
  const files = raw_files.filter((file) => file.lines !== null).length;
  const wide = incidents.filter(({ instrument }) => instrument === null).length;
  return html`<dl class="tiles">${[
    tile(
      "Checks passed",
      `${passed} of ${checks.length - skipped}`,
      `${failed} failed, ${warned} warned, ${skipped} skipped`,
    ),
    tile("Lines", count(lines.total), `in ${counted(files, "file")}, source ${report.source}`),
    tile("Market rows", count(marketRows(report)), `${count(rows.excluded ?? 0)} excluded`),
    tile("Incidents", count(incidents.length), `${count(wide)} for all instruments`),
  ]}</dl>`;
}

function historySection({ history, report }: Dataset): Html {
  const rows = history.map(({ at, revision, state, actor, reason }) => [
    html`<time class="soft">${moment(at)}</time>`,
    html`<time>rev ${revision}</time>`,
    html`<b>${state}</b>`,
    actor,
    reason,
  ]);
  const judged = report && `Judged by tickgate ${report.product_version} under policy ${report.policy_hash}`;
  return section(
    "History",
    judged,
    html`<div class="card">${table(["Time", "Revision", "State", "Actor", "Reason"], rows)}</div>`,
  );
}

/** The same state always gives the same page. `links` go in the top bar. */
export function datasetPage(dataset: Dataset, site: Site, links?: Content): string {
  const { state, report } = dataset;
  const body = [
    lead(dataset, site),
    report && [
      tiles(report),
      activitySection(report),
      findingsSection(report, state, site),
      incidentsSection(report),
      checksSection(report, site),
      ledgerSection(report),
    ],
    historySection(dataset),
  ];
  return page({ title: `${state.id}: ${outcomeOf(state).label}`, bar: links, body });
}
