import { MINUTE, SECOND, toIso, toMicros, type Window } from "../base/time.js";
import { union } from "../base/windows.js";
import { count, counted, lasting, listed } from "../base/wording.js";
import { SLOT } from "../judge/checks/meters/slots.js";
import type { Report } from "../model/report.js";
import type { Incident } from "../model/result.js";
import { type Content, type Html, html } from "./html.js";
import { chart, folded, section, table } from "./parts.js";

const [SHOWN_INCIDENTS, LISTED_INCIDENTS] = [8, 200];

const clock = (micros: number, length = 5): string => toIso(micros).slice(11, 11 + length);

/** In seconds, and to the minute: a plot can show no finer, and a day can have thousands. */
function stretches(incidents: readonly Incident[], window: Window): [number, number][] {
  const rounded = incidents.map(({ ts_start, ts_end }) => ({
    start: Math.max(window.start, Math.floor(ts_start / MINUTE) * MINUTE),
    end: Math.min(window.end, Math.max(Math.floor(ts_start / MINUTE) + 1, Math.ceil(ts_end / MINUTE)) * MINUTE),
  }));
  return union(rounded).map(({ start, end }) => [start / SECOND, end / SECOND]);
}

function plot({ activity, incidents }: Report, start: number): Html {
  const window = { start, end: start + activity.length * SLOT };
  const times = activity.map((_, slot) => start + slot * SLOT);
  const notes = times.map((time, slot) => {
    const during = incidents.filter(({ ts_start, ts_end }) => ts_start < time + SLOT && ts_end >= time);
    const checks = [...new Set(during.map(({ check }) => check))];
    return `${clock(time)} to ${clock(time + SLOT)}: ${counted(activity[slot], "row")}${checks.length > 0 ? ` · ${listed(checks)}` : ""}`;
  });
  const label =
    incidents.length > 0
      ? "A shaded stretch is an incident for all instruments. A mark along the top is one for some."
      : "No incident.";
  return chart(label, {
    height: 220,
    step: SLOT / SECOND,
    times: times.map((time) => time / SECOND),
    values: activity,
    tones: activity.map(() => "accent"),
    notes,
    bands: stretches(
      incidents.filter(({ instrument }) => instrument === null),
      window,
    ),
    marks: stretches(
      incidents.filter(({ instrument }) => instrument !== null),
      window,
    ),
  });
}

export function activitySection(report: Report): Content {
  if (!report.window || !report.activity.some((rows) => rows > 0)) return undefined;
  return section(
    "Activity",
    "Live rows per 15 minutes",
    html`<div class="card">${plot(report, toMicros(report.window.start))}</div>`,
  );
}

const incidentTable = (incidents: readonly Incident[]): Html =>
  table(
    ["From", "For", "Check", "Instrument", "Detail"],
    incidents.map(({ ts_start, ts_end, check, instrument, detail }) => [
      html`<time>${clock(ts_start, 8)}</time>`,
      html`<time>${ts_end > ts_start ? lasting(ts_end - ts_start) : "one moment"}</time>`,
      html`<code>${check}</code>`,
      instrument ?? html`<span class="soft">all</span>`,
      detail,
    ]),
  );

export function incidentsSection({ incidents }: Report): Content {
  if (incidents.length === 0) return undefined;
  const longest = incidents
    .toSorted((a, b) => b.ts_end - b.ts_start - (a.ts_end - a.ts_start))
    .slice(0, LISTED_INCIDENTS);
  const which =
    longest.length < incidents.length ? `the longest ${longest.length} of ${count(incidents.length)}` : "longest first";
  return section(
    "Incidents",
    `Stretches that a backtest should avoid, ${which}`,
    html`<div class="card stack">${folded(longest, SHOWN_INCIDENTS, incidentTable)}</div>`,
  );
}
