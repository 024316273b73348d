import type { StageMessage, Topic } from "../lifecycle/messages.js";
import type { DatasetState, HistoryEvent, State } from "../lifecycle/state.js";
import type { Summary } from "../lifecycle/summary.js";
import type { Window } from "../time.js";

/** Everything that the stages need from the place where they run. */

export interface ObjectInfo {
  /** From the store's root, with `/` between folders. */
  name: string;
  size: number;
  /** Changes whenever the object is written. */
  generation: string;
}

/** The generation that an object must have for a write to go ahead, or null if it must not exist. */
export type Precondition = string | null;

/** Bytes of an object from `start` up to but not including `end`. It is never empty, and lies within the object. */
export interface ByteRange {
  start: number;
  end: number;
}

export interface ObjectReader {
  /** The root, as an absolute path or a URL, with no slash at its end. */
  readonly location: string;
  /** Everything under a folder ("" for the root), at any depth, in any order. */
  list(folder: string): Promise<ObjectInfo[]>;
  stat(name: string): Promise<ObjectInfo | undefined>;
  /**
   * The stored bytes of exactly this generation, or a range of them. Throws a ConflictError if it is gone. A chunk
   * holds only until the next is asked for.
   */
  read(object: ObjectInfo, range?: ByteRange): AsyncIterable<Uint8Array>;
}

/** An object appears whole or not at all. A precondition that fails throws a ConflictError. */
export interface ObjectStore extends ObjectReader {
  /** Once it has resolved, the store has no more use for `bytes`. */
  write(name: string, bytes: Uint8Array, ifGeneration: Precondition): Promise<ObjectInfo>;
  /** `source` is a store of the same platform. Throws a ConflictError if that generation of `object` is gone. */
  copy(source: ObjectStore, object: ObjectInfo, name: string, ifGeneration: Precondition): Promise<ObjectInfo>;
  /** Does nothing if that generation is already gone. */
  remove(object: Pick<ObjectInfo, "name" | "generation">): Promise<void>;
}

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

/** One connector process's view of one shard. A restart begins a new series. */
export interface UptimeSeries {
  shard: string;
  /** In any order. `value` is 1 while connected and 0 while not, or the mean of those over the sampling period. */
  points: { time: number; value: number }[];
}

export interface UptimeQuery {
  feed: string;
  stream: string;
  /** The gauge's `category` label, where that is not the stream's name. */
  category?: string;
  window: Window;
}

export type Measurement =
  | { kind: "cycle"; discovered: number; driven: number }
  | { kind: "stage"; stage: Topic; seconds: number; state: DatasetState }
  | { kind: "judged"; state: DatasetState; checks: readonly { check: string; status: string }[] }
  | { kind: "outcome"; state: DatasetState };

export interface Metrics {
  /** Undefined when no source of the connection gauge is configured. */
  uptime(query: UptimeQuery): Promise<UptimeSeries[] | undefined>;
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
}
