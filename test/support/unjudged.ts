import { BUILT_IN } from "../../shared/judge/catalog.js";
import { Config } from "../../shared/judge/config/config.js";
import { runInProcess } from "./cycle.js";
import { type DatasetSpec, writeDataset } from "./dataset.js";

const checks = BUILT_IN.checks.map((check) => ({ ...check, judge: () => ({ status: "pass" as const, detail: "" }) }));

/** Promotes a dataset under checks that all pass, to see what its lines become. Returns the canonical root. */
export async function promoteUnjudged(spec: DatasetSpec): Promise<string> {
  const config = new Config({}, { ...BUILT_IN, checks });
  const { canonical, datasets } = await runInProcess(writeDataset(spec).root, { config });
  if (datasets[0].state !== "promoted") throw new Error(`it is ${datasets[0].state}: ${datasets[0].reason}`);
  return canonical;
}
