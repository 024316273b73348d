import { compareText, count, plain } from "../../shared/base/wording.js";
import { DEFAULT_POLICY, type Policy } from "../../shared/judge/config/schema.js";
import { needsAttention, nextCommand } from "../../shared/lifecycle/advice.js";
import { describeLevels, serviceLevels } from "../../shared/lifecycle/service-levels.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { gateHealth, readCycleLog } from "../../shared/report/notify/cycle-log.js";
import { filterText, isFiltered, listFiltered, type StateFilterOptions } from "../filter.js";
import type { WorkspaceOptions } from "../options.js";
import { commandLine, datasetLines, summaryOf, tallyLine } from "../render.js";
import { EXIT, print, table } from "../terminal.js";
import { viewing } from "../view.js";

type Options = WorkspaceOptions & StateFilterOptions & { all?: boolean; strict?: boolean };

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
  return [
    title,
    ...datasetLines(newest, { withUsable: true }),
    ...(more > 0 ? [`and ${count(more)} older, which --all lists`] : []),
    "",
  ];
}

export default async function status(options: Options): Promise<number> {
  const policyOf = await policies(options.config);
  const now = options.now ?? new Date();
  const [states, log] = await viewing(
    options,
    async (platform) => [await listFiltered(platform, options), await readCycleLog(platform.work)] as const,
  );
  const gate = gateHealth(log, states, now);
  const urgent = new Set(states.filter((state) => needsAttention(state, now)));
  const levels = serviceLevels(states, policyOf, now);

  const document = {
    attention: [...urgent].map((state) => ({ id: state.id, next: nextCommand(state) ?? null })),
    gate,
    service_levels: levels,
    datasets: states.map((state) => ({ ...summaryOf(state), usable: state.judged?.usable ?? {} })),
  };
  print(options, document, () => {
    const rest = states.filter((state) => !urgent.has(state));
    const attention = section(`Needs attention: ${count(urgent.size)}`, [...urgent], options);
    const within = isFiltered(options) ? ` within ${filterText(options)}` : "";
    const calm = states.length > 0 ? `Nothing needs attention${within}.` : `There is no dataset${within}.`;
    return [
      ...gate.problems.flatMap((problem) => [plain(problem), ""]),
      ...(urgent.size > 0
        ? [...attention, `See why, and what to do: ${commandLine("tickgate show <id>", options)}`, ""]
        : []),
      ...(urgent.size + gate.problems.length === 0 ? [plain(calm), ""] : []),
      ...table([...describeLevels(levels), ["Last run", gate.last_run ?? "none on record"]]),
      "",
      ...section(urgent.size > 0 ? "The others" : "Datasets", rest, options),
      tallyLine(states),
    ];
  });
  return options.strict && urgent.size + gate.problems.length > 0 ? EXIT.dataFailed : EXIT.ok;
}
