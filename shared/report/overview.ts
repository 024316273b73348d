import { compareText, count, counted, percent } from "../base/wording.js";
import { needsAttention, nextCommand, reasonOf } from "../lifecycle/advice.js";
import { serviceLevels } from "../lifecycle/service-levels.js";
import type { DatasetState } from "../lifecycle/state.js";
import { calendar, type Streams } from "./calendar.js";
import { type Html, html } from "./html.js";
import { pageLink } from "./layout.js";
import { outcomeOf } from "./outcome.js";
import { page, type Site } from "./page.js";
import { badge, command, folded, moment, section, tile } from "./parts.js";
import { trends } from "./trends.js";

const SHOWN_DAYS = 5;

export function streamsOf(states: readonly DatasetState[]): Streams {
  const streams = new Map<string, DatasetState[]>();
  for (const state of states.toSorted((a, b) => compareText(a.id, b.id))) {
    const name = `${state.feed}/${state.stream}`;
    if (!streams.get(name)?.push(state)) streams.set(name, [state]);
  }
  return streams;
}

function attentionCard(state: DatasetState, { flags }: Site): Html {
  const { tone, label } = outcomeOf(state);
  const next = nextCommand(state);
  return html`<div class="card finding ${tone}"><h3><a href="${pageLink(state.id)}">${state.id}</a>${badge(tone, label)}</h3><p>${reasonOf(state)}</p>${next && command(next + flags)}</div>`;
}

function tiles(states: readonly DatasetState[], streams: Streams, { config }: Site, now: Date): Html {
  const { days, lines } = serviceLevels(states, (feed, stream) => config.settings(feed, stream).policy, now);
  const rate = (value: number | null): string => (value === null ? "–" : percent(value));
  const published = states.filter((state) => state.published !== null).length;
  // A day that is still being recorded would always read as none promoted.
  const closed = states.filter(({ waiting_for }) => waiting_for !== "window");
  const latest = closed
    .map(({ date }) => date)
    .sort()
    .at(-1);
  const ofLatest = closed.filter(({ date }) => date === latest);
  const promoted = ofLatest.filter(({ state }) => state === "promoted").length;
  return html`<dl class="tiles">${[
    latest
      ? tile("Latest day", `${count(promoted)} of ${count(ofLatest.length)}`, `streams promoted for ${latest}`)
      : tile("Latest day", "–", "no day has closed yet"),
    tile("Promoted on time", rate(days.rate), `${count(days.late)} late, ${count(days.unpromoted)} not promoted`),
    tile("Lines accounted for", rate(lines.rate), `${count(lines.invalid)} invalid, ${count(lines.unknown)} unknown`),
    tile(
      "Published",
      count(published),
      `of ${counted(states.length, "dataset")} in ${counted(streams.size, "stream")}`,
    ),
  ]}</dl>`;
}

/** The page to open in the morning. It needs the states alone. */
export function overviewPage(states: readonly DatasetState[], site: Site, now: Date): string {
  const bar = html`<span class="soft">As of ${moment(now.toISOString())} UTC</span>`;
  if (states.length === 0) {
    const body = html`<div class="lead"><h1>No datasets</h1><p class="soft">Nothing is recorded here yet, or the filters leave nothing.</p></div>`;
    return page({ title: "No datasets", bar, body });
  }
  const streams = streamsOf(states);
  const urgent = states.filter((state) => needsAttention(state, now)).sort((a, b) => compareText(b.date, a.date));
  const title =
    urgent.length > 0 ? `${counted(urgent.length, "day needs", "days need")} attention` : "Nothing needs attention";
  const cards = (some: readonly DatasetState[]): Html =>
    html`<div class="stack">${some.map((state) => attentionCard(state, site))}</div>`;
  const body = [
    html`<h1><span class="dot ${urgent.length > 0 ? "bad" : "good"}"></span>${title}</h1>`,
    tiles(states, streams, site, now),
    section("Calendar", "Each day opens its checks and evidence", calendar(streams)),
    urgent.length > 0 &&
      section("Needs attention", "Newest first", html`<div class="stack">${folded(urgent, SHOWN_DAYS, cards)}</div>`),
    section("Volume", "Rows per day", trends(streams)),
  ];
  return page({ title, bar, body });
}
