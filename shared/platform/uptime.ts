import type { Metrics } from "../lifecycle/ports.js";
import { uptimeSettings } from "./gcp/settings.js";
import { FileMetrics } from "./local/metrics.js";

/** Where a local run finds the connection gauge: the config's file, or else Monitoring if a project is named for it. */
export async function openUptimeSource(file: string | undefined): Promise<Metrics> {
  const settings = file === undefined ? uptimeSettings() : undefined;
  if (!settings) return FileMetrics.open(file);
  const monitoring = new (await import("./gcp/monitoring.js")).Monitoring(settings.project);
  return { uptime: (query) => monitoring.uptime(settings, query), record: async () => {} };
}
