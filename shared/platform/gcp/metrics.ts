import type { Logger } from "pino";
import { messageOf } from "../../base/errors.js";
import { toMicros } from "../../base/time.js";
import type { Measurement, Metrics } from "../../lifecycle/ports.js";
import type { DatasetState } from "../../lifecycle/state.js";
import type { UptimeQuery, UptimeSeries } from "../../model/uptime.js";
import type { FirestoreState } from "./firestore.js";
import { streamGauges } from "./gauges.js";
import type { Monitoring } from "./monitoring.js";
import type { UptimeSettings } from "./settings.js";

export interface MetricsParts {
  deployment: string;
  monitoring: Monitoring;
  state: Pick<FirestoreState, "summaries">;
  uptime: UptimeSettings | undefined;
  log: Logger | undefined;
}

const about = ({ id, revision, feed, stream }: DatasetState) => ({ dataset: id, revision, feed, stream });

/**
 * Instances of a stage come and go, and cannot share a series. So what they count is logged, and log-based metrics add
 * it up. Only discover, of which one runs at a time, writes to Monitoring.
 */
export class CloudMetrics implements Metrics {
  constructor(private readonly parts: MetricsParts) {}

  async uptime(query: UptimeQuery): Promise<UptimeSeries[] | undefined> {
    const { monitoring, uptime } = this.parts;
    return uptime && monitoring.uptime(uptime, query);
  }

  async record(measurement: Measurement): Promise<void> {
    const { log } = this.parts;
    if (measurement.kind === "cycle") {
      const { discovered, driven } = measurement;
      log?.info({ event: "cycle", discovered, driven }, `discovered ${discovered}, and sent on ${driven}`);
      return this.writeGauges(discovered, driven).catch((error: unknown) =>
        log?.warn({ event: "metrics_lost" }, `the gauges were not written: ${messageOf(error)}`),
      );
    }
    const { id, state, reason, judged } = measurement.state;
    const dataset = about(measurement.state);
    if (measurement.kind === "outcome") {
      log?.info({ event: "outcome", ...dataset, state, reason }, `${id} is ${state}: ${reason}`);
    } else if (measurement.kind === "handover") {
      log?.info({ event: "handover", ...dataset }, `${id} was handed to the job of ${measurement.stage}`);
    } else if (measurement.kind === "dropped") {
      const { kind, actor } = measurement.action;
      const said = `${actor}'s ${kind} is not carried out now: ${id} has changed since it was given`;
      log?.warn({ event: "action_dropped", ...dataset, action: kind, actor }, said);
    } else if (measurement.kind === "stage") {
      log?.info({ event: "stage", ...dataset, state, seconds: measurement.seconds }, `${id} is ${state}`);
    } else {
      for (const { check, status } of measurement.checks) {
        log?.info({ event: "check", ...dataset, check, status }, `${check}: ${status}`);
      }
      for (const [name, lines] of Object.entries(judged?.lines ?? {})) {
        if (name !== "total") log?.info({ event: "lines", ...dataset, class: name, lines }, `${name} lines: ${lines}`);
      }
    }
  }

  private async writeGauges(discovered: number, driven: number): Promise<void> {
    const { deployment, monitoring, state } = this.parts;
    const now = toMicros(new Date());
    const gauges = [
      { name: "datasets_discovered", labels: {}, value: discovered },
      { name: "datasets_driven", labels: {}, value: driven },
      ...streamGauges(await state.summaries(), now),
    ];
    await monitoring.write(
      gauges.map((gauge) => ({ ...gauge, labels: { ...gauge.labels, deployment } })),
      now,
    );
  }
}
