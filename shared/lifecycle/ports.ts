import type { ObjectReader, ObjectStore } from "../model/store.js";
import type { UptimeSource } from "../model/uptime.js";
import type { Action, Stage, StageMessage, Topic } from "./messages.js";
import type { ProbeRequest } from "./probe.js";
import type { DatasetState, HistoryEvent, State } from "./state.js";
import type { Summary } from "./summary.js";

/** Everything that the stages need from the place where they run. */

export interface StateFilter {
  states?: readonly State[];
  feed?: string;
  /** Dates, both included. */
  from?: string;
  to?: string;
  /** Only datasets that have a `due_at`. */
  pending?: boolean;
}

export interface StateStore {
  get(id: string): Promise<DatasetState | undefined>;
  /**
   * Compare and set. Stores the state and appends the events, together, if the stored version is one below
   * `state.version` (or nothing is stored and it is 1). Throws a ConflictError otherwise.
   */
  put(state: DatasetState, events: readonly HistoryEvent[]): Promise<void>;
  /** In order of id. */
  list(filter: StateFilter): Promise<DatasetState[]>;
  /** Oldest first. */
  history(id: string): Promise<HistoryEvent[]>;
  /** By id, without a read per dataset. */
  summaries(): Promise<Map<string, Summary>>;
}

export interface Bus {
  /** Delivery is at least once, in any order. */
  publish(topic: Topic, message: StageMessage): Promise<void>;
}

export interface Jobs {
  /** Starts a worker that has hours for one stage of one dataset. It may start twice, late or never. */
  start(stage: Stage, message: StageMessage | ProbeRequest, ticket: string): Promise<void>;
}

export type Measurement =
  | { kind: "cycle"; discovered: number; driven: number }
  | { kind: "stage"; stage: Topic; seconds: number; state: DatasetState }
  | { kind: "dropped"; action: Action; state: DatasetState }
  | { kind: "handover"; stage: Stage; state: DatasetState }
  | { kind: "judged"; state: DatasetState; checks: readonly { check: string; status: string }[] }
  | { kind: "outcome"; state: DatasetState };

export interface Metrics extends UptimeSource {
  /** Never throws: a metric that is lost must not fail a stage. */
  record(measurement: Measurement): Promise<void>;
}

export interface Platform {
  /** Opens a raw root. */
  raw(location: string): Promise<ObjectReader>;
  /** Holds `staging/`, which may expire, and `reports/`, which may not. */
  work: ObjectStore;
  /** Only promote writes here. */
  canonical: ObjectStore;
  state: StateStore;
  bus: Bus;
  metrics: Metrics;
  /**
   * Whether this process is the only one at work. If so, unfinished work was left by a run that was killed: it is
   * taken up at once and does not count as an attempt.
   */
  exclusive: boolean;
  /** The most datasets to have in the stages at once. Left out, the bus sets the pace. */
  capacity?: number;
  /** Where work goes that this worker has no time or memory for. */
  jobs?: Jobs;
}
