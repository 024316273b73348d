import { loadConfig } from "../../shared/judge/config/config.js";
import { FEWER_ROWS } from "../../shared/lifecycle/policy.js";
import { type ActionOptions, actOn, signature } from "../act.js";
import { requireChecks } from "../options.js";
import { requireDataset, viewing } from "../view.js";

export default async function release(id: string, options: ActionOptions & { waive: string[] }): Promise<number> {
  const { catalog } = await loadConfig(options.config);
  // A deployment may run checks of its own, which this machine's config does not name.
  const { held_by } = await viewing(options, (platform) => requireDataset(platform, id));
  const known = [...catalog.checks.map(({ name }) => name), FEWER_ROWS, ...held_by];
  requireChecks(options.waive, known);
  return actOn(id, options, { kind: "release", checks: options.waive, ...signature(options) });
}
