import { readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { drain, type EmbeddedContext, runCycle } from "../../functions/embedded.js";
import { actionMessage, type Wish } from "../../shared/lifecycle/actions.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { FileMetrics } from "../../shared/platform/local/metrics.js";
import { lockWorkspace } from "../../shared/platform/local/workspace.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import { DATE, NOW } from "./dataset.js";
import { type DaySpec, writeDay } from "./days.js";
import { query, tableGlob } from "./duckdb.js";
import { tempFolder } from "./folder.js";
import { configOf } from "./judge.js";

export const ID = `kraken-futures/main/${DATE}`;

/** A raw root and an open workspace for one test, with a clock and a config that it can change between steps. */
export async function openDesk(options: { now?: string; config?: object } = {}) {
  const [root, workspace] = [tempFolder(), tempFolder()];
  const platform = await lockWorkspace(workspace, await FileMetrics.open(undefined));
  onTestFinished(() => platform.close());
  let now = options.now ?? NOW;
  const config = await configOf(options.config);
  const context: EmbeddedContext = { platform, config, workers: new Workers(0), now: () => new Date(now) };
  const state = async (id = ID) => (await platform.state.get(id)) as DatasetState;
  const canonical = join(workspace, "canonical");
  const settle = async (failures: { error: unknown }[], id: string) => {
    if (failures.length > 0) throw failures[0].error;
    return state(id);
  };
  const ask = async (kind: Wish["kind"], checks: string[] = [], id = ID) =>
    actionMessage(await state(id), { kind, checks, actor: "ada", reason: "a test" }, context.now());

  return {
    ...{ root, workspace, canonical, context, platform, state, ask },
    record: (spec: DaySpec = {}) => writeDay({ root, ...spec }),
    async configure(document: object) {
      context.config = await configOf(document);
    },
    setClock(time: string) {
      now = time;
    },
    /** One cycle. Gives the state of `ID`, and throws the first operating error. */
    async run(time = now) {
      now = time;
      return settle((await runCycle(context, { root })).failures, ID);
    },
    async act(kind: Wish["kind"], checks: string[] = [], id = ID) {
      const { topic, message } = await ask(kind, checks, id);
      await platform.bus.publish(topic, message);
      return settle(await drain(context), id);
    },
    history: async (id = ID) => (await platform.state.history(id)).map((event) => event.state),
    /** The trades that a plain glob gives. */
    async trades(): Promise<number> {
      if ((await platform.canonical.list("trades")).length === 0) return 0;
      return Number((await query(`select count(*) n from ${tableGlob(canonical, "trades")}`))[0].n);
    },
    /** Changes if any file of the workspace, or the state of any dataset, is written. */
    async snapshot() {
      const folders = readdirSync(workspace).filter((name) => !name.includes(".") || name === "canonical");
      const objects = (await Promise.all(folders.map((folder) => platform.work.list(folder)))).flat();
      return { objects, states: await platform.state.list({}) };
    },
  };
}
