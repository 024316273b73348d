import { codeOf, messageOf } from "../../base/errors.js";
import { toIso, toMicros } from "../../base/time.js";
import type { UptimeQuery, UptimeSeries } from "../../model/uptime.js";
import { retrying } from "./requests.js";
import { callApi } from "./rest.js";
import { DEFAULT_UPTIME_FILTER, type UptimeSettings } from "./settings.js";

const MONITORING = { host: "monitoring.googleapis.com", standIn: "MONITORING_EMULATOR_HOST" };

interface Point {
  interval: { endTime: string };
  value?: { doubleValue?: number; int64Value?: string; boolValue?: boolean };
}

interface TimeSeries {
  metric?: { labels?: Record<string, string> };
  resource?: { labels?: Record<string, string> };
  points?: Point[];
}

const SERIES_PER_WRITE = 200;
/** The service's own page of 100,000 points takes much memory to decode. */
const POINTS_PER_PAGE = 20_000;
const NOT_FOUND = 404;

export interface Gauge {
  name: string;
  labels: Record<string, string>;
  value: number;
}

function pointOf({ interval, value }: Point): UptimeSeries["points"][number] {
  return {
    time: toMicros(interval.endTime),
    value: Number(value?.doubleValue ?? value?.int64Value ?? value?.boolValue ?? 0),
  };
}

/** The order of a map's keys is not kept from one page to the next. */
const keyOf = ({ metric, resource }: TimeSeries): string =>
  JSON.stringify([metric, resource].map((part) => Object.entries(part?.labels ?? {}).sort()));

/** A metric that was never written in a project is an error there, and not an empty answer. */
const lacksMetric = (error: unknown): boolean =>
  codeOf(error) === NOT_FOUND && /cannot find metric/i.test(messageOf(error));

async function* listSeries(project: string, query: Record<string, string>): AsyncGenerator<TimeSeries> {
  const search = new URLSearchParams(query);
  for (;;) {
    const page = await retrying(() =>
      callApi<{ timeSeries?: TimeSeries[]; nextPageToken?: string }>(
        MONITORING,
        `v3/projects/${project}/timeSeries?${search}`,
      ),
    );
    yield* page.timeSeries ?? [];
    if (!page.nextPageToken) return;
    search.set("pageToken", page.nextPageToken);
  }
}

export class Monitoring {
  constructor(private readonly project: string) {}

  async uptime(settings: UptimeSettings, query: UptimeQuery): Promise<UptimeSeries[]> {
    const names = settings.filter.includes("{feed}") ? [query.feed, ...(query.aliases ?? [])] : [query.feed];
    return (await Promise.all(names.map((feed) => this.labelled(settings, { ...query, feed })))).flat();
  }

  /** The series under one name of the feed. */
  private async labelled({ project, filter }: UptimeSettings, query: UptimeQuery): Promise<UptimeSeries[]> {
    const { window } = query;
    // A user's own filter has the last word on what belongs to the stream, and a metric that it misspells is an error.
    const isUsual = filter === DEFAULT_UPTIME_FILTER;
    const categories = [query.stream.toLowerCase(), query.category];
    const request = {
      filter: filter.replace(/\{(feed|stream)\}/g, (_, name: "feed" | "stream") => JSON.stringify(query[name])),
      "interval.startTime": toIso(window.start),
      "interval.endTime": toIso(window.end),
      view: "FULL",
      pageSize: String(POINTS_PER_PAGE),
    };
    // A page counts points, so one series can span several.
    const found = new Map<string, UptimeSeries>();
    try {
      for await (const series of listSeries(project, request)) {
        const { category, shard } = series.metric?.labels ?? {};
        if (isUsual && category && !categories.includes(category.toLowerCase())) continue;
        const whole = found.get(keyOf(series)) ?? { shard: shard || "0", points: [] };
        for (const point of series.points ?? []) whole.points.push(pointOf(point));
        found.set(keyOf(series), whole);
      }
    } catch (error) {
      if (isUsual && lacksMetric(error)) return [];
      throw new Error(`cannot read the connection gauge in ${project}: ${messageOf(error)}`, { cause: error });
    }
    return [...found.values()].filter(({ points }) => points.length > 0);
  }

  /** A series takes one point in five seconds, and from one writer at a time. */
  async write(gauges: readonly Gauge[], at: number): Promise<void> {
    const series = gauges.map(({ name, labels, value }) => ({
      metric: { type: `custom.googleapis.com/tickgate/${name}`, labels },
      resource: { type: "global", labels: { project_id: this.project } },
      metricKind: "GAUGE",
      valueType: "INT64",
      points: [{ interval: { endTime: toIso(at) }, value: { int64Value: String(Math.round(value)) } }],
    }));
    for (let first = 0; first < series.length; first += SERIES_PER_WRITE) {
      const timeSeries = series.slice(first, first + SERIES_PER_WRITE);
      await callApi(MONITORING, `v3/projects/${this.project}/timeSeries`, { timeSeries });
    }
  }
}
