import { join } from "node:path";
import { identityOf } from "../shared/model/identity.js";
import { FileMetrics } from "../shared/platform/local/metrics.js";
import { lockWorkspace } from "../shared/platform/local/workspace.js";
import { CLI, inScratch, measure, median } from "./measure.js";

/** Times `status`, as a whole process, on the demo's workspace and on that with 10,000 datasets. */

const [DATASETS, STREAMS, RUNS] = [10_000, 10, 9];

function report(label: string, ...args: string[]): void {
  const { seconds } = median(Array.from({ length: RUNS }, () => measure([CLI, ...args])));
  console.log(`${label.padEnd(32)} ${(1000 * seconds).toFixed(0).padStart(5)} ms (median of ${RUNS})`);
}

/** Copies the demo's states to other streams and dates. `status` reads nothing else. */
async function multiply(workspace: string): Promise<void> {
  const platform = await lockWorkspace(workspace, await FileMetrics.open(undefined));
  const models = await platform.state.list({});
  for (let n = models.length; n < DATASETS; n++) {
    const model = models[n % models.length];
    const date = new Date(Date.UTC(2020, 0, 1 + Math.floor(n / STREAMS))).toISOString().slice(0, 10);
    await platform.state.put({ ...model, ...identityOf(model.feed, `stream-${n % STREAMS}`, date), version: 1 }, []);
  }
  platform.close();
}

await inScratch(async (home) => {
  const workspace = join(home, "workspace");
  measure([CLI, "demo", "--dir", home]);
  report("--help", "--help");
  report("status, the demo's datasets", "status", "--workspace", workspace);
  await multiply(workspace);
  report("status, 10,000 datasets", "status", "--workspace", workspace);
  report("status --json, 10,000 datasets", "status", "--workspace", workspace, "--json");
});
