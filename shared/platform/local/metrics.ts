import { readFile } from "node:fs/promises";
import { z } from "zod";
import { messageOf, UsageError } from "../../base/errors.js";
import { firstIssue } from "../../base/stored.js";
import { toMicros } from "../../base/time.js";
import type { Metrics } from "../../lifecycle/ports.js";
import type { UptimeQuery, UptimeSeries } from "../../model/uptime.js";

const uptimeFile = z.strictObject({
  series: z.array(
    z.strictObject({
      feed: z.string(),
      /** Left out, the series holds for every stream of the feed. */
      stream: z.string().optional(),
      shard: z.union([z.string(), z.number()]).transform(String),
      points: z.array(
        z.strictObject({ time: z.iso.datetime({ offset: true }).transform(toMicros), value: z.number().min(0).max(1) }),
      ),
    }),
  ),
});

/** Reads the connection gauge from a file, if the config names one. It keeps no measurements of its own. */
export class FileMetrics implements Metrics {
  private constructor(private readonly series: z.infer<typeof uptimeFile>["series"] | undefined) {}

  static async open(path: string | undefined): Promise<FileMetrics> {
    if (path === undefined) return new FileMetrics(undefined);
    try {
      return new FileMetrics(uptimeFile.parse(JSON.parse(new TextDecoder().decode(await readFile(path)))).series);
    } catch (error) {
      throw new UsageError(
        `cannot read the uptime file ${path}: ${error instanceof z.ZodError ? firstIssue(error) : messageOf(error)}`,
      );
    }
  }

  async uptime({ feed, aliases = [], stream, window }: UptimeQuery): Promise<UptimeSeries[] | undefined> {
    return this.series
      ?.filter((series) => [feed, ...aliases].includes(series.feed) && (series.stream ?? stream) === stream)
      .map(({ shard, points }) => ({
        shard,
        points: points.filter(({ time }) => time >= window.start && time <= window.end),
      }))
      .filter(({ points }) => points.length > 0);
  }

  async record(): Promise<void> {}
}
