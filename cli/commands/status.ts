import { compareText, count } from "../../shared/base/wording.js";
import { DEFAULT_POLICY, type Policy } from "../../shared/judge/config/schema.js";
import { needsAttention, nextCommand } from "../../shared/lifecycle/advice.js";
import { describeLevels, serviceLevels } from "../../shared/lifecycle/service-levels.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { isFiltered, listFiltered, type StateFilterOptions } from "../filter.js";
import type { WorkspaceOptions } from "../options.js";
import { commandLine, datasetLines, summaryOf, tallyLine } from "../render.js";
import { EXIT, print, table } from "../terminal.js";
import { viewing } from "../view.js";

type Options = WorkspaceOptions & StateFilterOptions & { all?: boolean };

/** With no filter, each list stops here, so that what needs attention stays on the screen. */
const SHOWN = 20;

/** A config brings in every check and venue, which takes longer than all the rest of this command. */
async function policies(path: string | undefined): Promise<(feed: string, stream: string) => Policy> {
  if (path === undefined) return () => DEFAULT_POLICY;
  const config = await (await import("../../shared/judge/config/config.js")).loadConfig(path);
  return (feed, stream) => config.settings(feed, stream).policy;
}

function section(title: string, states: DatasetState[], options: Options): string[] {
  if (states.length === 0) return [];
  const most = options.all || isFiltered(options) ? states.length : SHOWN;
  const newest = states.toSorted((a, b) => compareText(b.date, a.date)).slice(0, most);
  const more = states.length - newest.length;
  return [title, ...datasetLines(newest), ...(more > 0 ? [`and ${count(more)} older, which --all lists`] : []), ""];
}

export default async function status(options: Options): Promise<number> {
  const policyOf = await policies(options.config);
  const now = options.now ?? new Date();
  const states = await viewing(options, (platform) => listFiltered(platform, options));
  const urgent = new Set(states.filter((state) => needsAttention(state, now)));
  const levels = serviceLevels(states, policyOf, now);

  const document = {
    attention: [...urgent].map((state) => ({ id: state.id, next: nextCommand(state) ?? null })),
    service_levels: levels,
    datasets: states.map(summaryOf),
  };
  print(options, document, () => {
    const rest = states.filter((state) => !urgent.has(state));
    const attention = section(`Needs attention: ${count(urgent.size)}`, [...urgent], options);
    return [
      ...(urgent.size > 0
        ? [...attention, `See why, and what to do: ${commandLine("tickgate show <id>", options)}`, ""]
        : ["Nothing needs attention.", ""]),
      ...table(describeLevels(levels)),
      "",
      ...section(urgent.size > 0 ? "The others" : "Datasets", rest, options),
      tallyLine(states),
    ];
  });
  return EXIT.ok;
}
