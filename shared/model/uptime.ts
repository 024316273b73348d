import type { Window } from "../base/time.js";

/** One connector process's view of one shard. A restart begins a new series. */
export interface UptimeSeries {
  shard: string;
  /** In any order. `value` is 1 while connected and 0 while not, or the mean of those over the sampling period. */
  points: { time: number; value: number }[];
}

export interface UptimeQuery {
  feed: string;
  /** Other names of the feed, which a gauge's label may have in its place. */
  aliases?: readonly string[];
  stream: string;
  /** The gauge's `category` label, where that is not the stream's name. */
  category?: string;
  window: Window;
}

export interface UptimeSource {
  /** Undefined when no source of the connection gauge is configured. */
  uptime(query: UptimeQuery): Promise<UptimeSeries[] | undefined>;
}
