// Writes test/fixtures/workspaces/<version>/ with the built product: `npm run build && node test/stored-format/make.mjs`.
// Run it once for each release. The folders of earlier releases stay as they are, and every later release must read them.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drain, runCycle } from "../../dist/functions/embedded.js";
import { PRODUCT_VERSION } from "../../dist/shared/base/version.js";
import { parseConfig } from "../../dist/shared/judge/config/config.js";
import { actionMessage } from "../../dist/shared/lifecycle/actions.js";
import { FolderReader } from "../../dist/shared/platform/local/files.js";
import { FileMetrics } from "../../dist/shared/platform/local/metrics.js";
import { lockWorkspace } from "../../dist/shared/platform/local/workspace.js";
import { Workers } from "../../dist/shared/platform/threads/workers.js";
import { archive } from "../../dist/shared/sample/archive.js";
import { play } from "../../dist/shared/sample/day.js";
import { planOf } from "../../dist/shared/sample/plan.js";
import { krakenFutures } from "../../dist/shared/sample/venues/kraken-futures.js";

const home = fileURLToPath(new URL(`../fixtures/workspaces/${PRODUCT_VERSION}`, import.meta.url));
const [root, workspace] = [join(home, "raw"), join(home, "workspace")];
const [feed, date] = ["kraken-futures", "2026-07-01"];
rmSync(home, { recursive: true, force: true });

/** Each stream is named for what becomes of its day. */
function record(stream, { lines = 200, edit = (line) => [line] } = {}) {
  const day = [...play(planOf(krakenFutures, { date, lines, instruments: 2 }))].flatMap(edit);
  archive(day, { root, feed, stream, date, rotationMinutes: 1440 });
}
const losing = (line, index) => (line.type === "ticker" && index % 10 === 0 ? [] : [line]);

const platform = await lockWorkspace(workspace, await FileMetrics.open(undefined));
// States and records name the raw root, which here must be no real path.
platform.raw = async () => Object.assign(new FolderReader(root), { location: "/data/raw" });
const now = () => new Date("2026-07-02T03:00:00Z");
const config = `feeds: { ${feed}: { streams: { joined: { standby: [spare] } } } }\n`;
writeFileSync(join(workspace, "tickgate.yaml"), config);
const context = { platform, config: await parseConfig(config, "config"), workers: new Workers(0), now };

function requireNone(failures) {
  if (failures.length > 0) throw failures[0].error;
}
const run = async () => requireNone((await runCycle(context, { root })).failures);

async function act(stream, wish) {
  const state = await platform.state.get(`${feed}/${stream}/${date}`);
  const { topic, message } = actionMessage(state, { actor: "operator", ...wish }, now());
  await platform.bus.publish(topic, message);
  requireNone(await drain(context));
}

for (const stream of ["promoted", "superseded", "revoked"]) record(stream);
for (const stream of ["released", "held", "rejected"]) record(stream, { edit: losing });
record("spare");
record("joined", { edit: (line, index) => (index >= 90 && index < 110 ? [] : [line]) });
await run();
record("superseded", { lines: 240 });
await run();
await act("released", { kind: "release", checks: ["nats_continuity"], reason: "the broker restarted" });
await act("rejected", { kind: "reject", reason: "too much was lost" });
await act("revoked", { kind: "revoke", reason: "the venue busted the trades" });
platform.close();
rmSync(join(workspace, "lock.db"));
console.log(`wrote ${home}`);
