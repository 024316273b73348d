import { mapConcurrently } from "../base/concurrently.js";
import { ConflictError } from "../base/errors.js";
import type { Context } from "../lifecycle/context.js";
import { stageOf } from "../lifecycle/transitions.js";
import { PARALLEL_REQUESTS, readBytes } from "../model/objects.js";
import { isOwnPage, pageName, REPORTS_FOLDER } from "./layout.js";

const TRIES = 3;

/**
 * Brings a dataset's page in the work store up to date, unless a stage is still to work on it. The page's generation
 * is read before the state that it will show, so a slow worker cannot put an older page over a newer one.
 */
export async function keepPage(
  { platform, config }: Pick<Context, "platform" | "config">,
  id: string,
  flags: string,
): Promise<void> {
  const { work } = platform;
  const name = `${REPORTS_FOLDER}/${pageName(id)}`;
  for (let tries = 1; ; tries++) {
    const old = await work.stat(name);
    const state = await platform.state.get(id);
    if (!state || stageOf(state)) return;
    const { datasetPage, loadDataset } = await import("./dataset.js");
    const dataset = await loadDataset(platform, state);
    if (dataset.fault) throw new Error(dataset.fault);
    const { loadPastDay, pastStart } = await import("./past.js");
    const days = await platform.state.list({ feed: state.feed, from: pastStart(state.date), to: state.date });
    const before = days.filter(({ stream, date }) => stream === state.stream && date < state.date);
    const earlier = await mapConcurrently(before, PARALLEL_REQUESTS, (day) => loadPastDay(platform, day));
    // The page is as of the last change, so that a message which comes again writes no new one.
    const asOf = dataset.history.at(-1)?.at ?? state.updated_at;
    const bytes = Buffer.from(datasetPage(dataset, { config, flags }, { earlier, asOf }));
    try {
      const standing = old && (await readBytes(work, old));
      if (standing?.equals(bytes)) return;
      if (standing && !isOwnPage(standing.toString())) throw new Error(`${name} is not a tickgate page`);
      await work.write(name, bytes, old?.generation ?? null);
      return;
    } catch (error) {
      if (!(error instanceof ConflictError) || tries === TRIES) throw error;
    }
  }
}
