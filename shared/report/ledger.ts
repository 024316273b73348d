import { count, percent } from "../base/wording.js";
import type { Report } from "../model/report.js";
import { type Html, html } from "./html.js";
import type { Tone } from "./outcome.js";
import { section, table } from "./parts.js";

const CLASSES = [
  ["data", "good"],
  ["control", "wait"],
  ["other", "accent"],
  ["duplicate", "warn"],
  ["invalid", "bad"],
  ["unknown", "waived"],
  ["empty", "off"],
] as const satisfies readonly (readonly [keyof Report["lines"], Tone | "accent"])[];

const counts = (heading: string, rows: Readonly<Record<string, number>>): Html =>
  html`<div class="card">${table(
    [heading, "#Rows"],
    Object.entries(rows).map(([name, n]) => [name, count(n)]),
  )}</div>`;

export function ledgerSection({ lines, rows, rows_by_type }: Report): Html {
  const bar = CLASSES.map(
    ([name, tone]) => lines[name] > 0 && html`<i class="${tone}" style="flex:${lines[name]}"></i>`,
  );
  const classes = CLASSES.map(([name, tone]) => [
    html`<span class="dot ${tone}"></span> ${name}`,
    count(lines[name]),
    percent(lines[name] / Math.max(1, lines.total)),
  ]);
  const ledger = table(
    ["Class", "#Lines", "#Share"],
    [...classes, [html`<b>total</b>`, html`<b>${count(lines.total)}</b>`, ""]],
  );
  return section(
    "Ledger",
    "Every raw line is counted once",
    html`<div class="cards"><div class="card"><div class="share">${bar}</div>${ledger}</div>${counts("Table", rows)}${counts("Message type", rows_by_type)}</div>`,
  );
}
