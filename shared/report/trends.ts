import { DAY, SECOND, toDate, toMicros } from "../base/time.js";
import { counted } from "../base/wording.js";
import type { DatasetState } from "../lifecycle/state.js";
import type { Streams } from "./calendar.js";
import { type Html, html } from "./html.js";
import { pageLink } from "./layout.js";
import { OUTCOMES, outcomeOf } from "./outcome.js";
import { chart } from "./parts.js";

const [FEWEST_DAYS, MOST_DAYS] = [14, 90];

const rowsOf = (state: DatasetState | undefined): number =>
  Object.values(state?.judged?.rows_by_type ?? {}).reduce((sum, rows) => sum + rows, 0);

function trend(name: string, states: readonly DatasetState[]): Html {
  const newest = states[states.length - 1];
  const last = toMicros(newest.date);
  const length = Math.min(MOST_DAYS, Math.max(FEWEST_DAYS, (last - toMicros(states[0].date)) / DAY + 1));
  const byDate = new Map(states.map((state) => [state.date, state]));
  const days = Array.from({ length }, (_, index) => {
    const time = last - (length - 1 - index) * DAY;
    const date = toDate(time);
    const state = byDate.get(date);
    const outcome = state && outcomeOf(state);
    return {
      time: time / SECOND,
      rows: rowsOf(state),
      link: state ? pageLink(state.id) : null,
      tone: !outcome || outcome === OUTCOMES.clean ? "accent" : outcome.tone,
      note: `${date}: ${outcome ? `${counted(rowsOf(state), "row")} · ${outcome.label}` : "no dataset"}`,
    };
  });
  const plot = chart(`Rows per day of ${name}`, days[length - 1].note, {
    links: days.map(({ link }) => link),
    height: 112,
    step: DAY / SECOND,
    times: days.map(({ time }) => time),
    values: days.map(({ rows }) => rows),
    tones: days.map(({ tone }) => tone),
    notes: days.map(({ note }) => note),
    bands: [],
    marks: [],
  });
  return html`<div class="card trend"><h3>${name}</h3>${plot}</div>`;
}

/** Rows per day, for each stream's newest days. */
export const trends = (streams: Streams): Html =>
  html`<div class="cards">${[...streams].map(([name, states]) => trend(name, states))}</div>`;
