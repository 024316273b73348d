import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Config } from "../shared/judge/config/config.js";
import type { Report } from "../shared/model/report.js";
import { judgePaths } from "../shared/platform/judge-paths.js";
import { Workers } from "../shared/platform/threads/workers.js";
import { standbyText, usableText } from "../shared/report/figures.js";
import { archive } from "../shared/sample/archive.js";
import { plainDays } from "../shared/sample/day.js";
import { hyperliquid } from "../shared/sample/venues/hyperliquid.js";
import { ownConfig } from "./options.js";
import { table } from "./terminal.js";

/** The part of the demo in which two recordings with different holes make one whole day. */

export const JOINED_FEED = "hyperliquid";

const HOSTS = [
  { stream: "crypto", latency: 40, down: ["09:00", "12:00"] },
  { stream: "spare", latency: 65, down: ["15:00", "15:40"] },
];

export function recordOnTwoHosts(root: string, workspace: string, date: string): void {
  const lines = plainDays(hyperliquid, date);
  for (const { stream, latency, down } of HOSTS) {
    const [from, to] = down.map((time) => Date.parse(`${date}T${time}Z`));
    const heard = lines.filter(({ ms }) => ms < from || ms >= to).map((line) => ({ ...line, latency }));
    archive(heard, { root, feed: JOINED_FEED, stream, date });
  }
  mkdirSync(workspace, { recursive: true });
  writeFileSync(
    ownConfig(workspace),
    `feeds:\n  ${JOINED_FEED}:\n    policy: { expect_daily: false }\n    streams: { crypto: { standby: [spare] } }\n`,
  );
}

/** Judges each recording alone, and sets that beside the day that was promoted. */
export async function madeWhole(root: string, date: string, joined: Report): Promise<string[]> {
  const config = new Config();
  const waived = config.catalog.checks.map(({ name }) => name);
  const rows: string[][] = [];
  for (const { stream, down } of HOSTS) {
    const folder = join(root, JOINED_FEED, stream, date);
    const { usable } = await judgePaths([folder], { config, waived, workers: new Workers(0) });
    rows.push([`${stream} alone`, `down ${down.join(" to ")}`, usableText(usable)]);
  }
  rows.push(["joined", `${joined.incidents.length} incidents`, usableText(joined.usable)]);
  const lines = [...table(rows), standbyText(joined)].map((line) => `  ${line}`);
  return [`Two hosts recorded ${joined.dataset}, and each lost a part. What can be used:`, ...lines, ""];
}
