import { rmSync } from "node:fs";
import { join } from "node:path";
import { findReport } from "../../shared/lifecycle/reports.js";
import { FolderReader } from "../../shared/platform/local/files.js";
import { archive, byDay } from "../../shared/sample/archive.js";
import { type DayOptions, type SampleLine, sampleDay } from "../sample/day.js";
import { runInProcess } from "../support/cycle.js";
import { DATE, DAY_START } from "../support/dataset.js";
import { query, tableGlob } from "../support/duckdb.js";
import { tempFolder } from "../support/folder.js";

export const at = (hour: number): number => DAY_START + hour * 3_600_000;

/** Leaves out what came between two hours. The recorder's numbers show the loss. */
export const without = (lines: readonly SampleLine[], from: number, to: number): SampleLine[] =>
  lines.filter(({ ms }) => ms < at(from) || ms >= at(to));

/** One made-up market, and a workspace in which `main` has standbys. */
export class Hosts {
  readonly root = tempFolder();
  readonly workspace = tempFolder();
  readonly canonical = join(this.workspace, "canonical");
  readonly lines: SampleLine[];
  readonly feed: string;
  private readonly days: number;

  constructor(
    options: Partial<DayOptions> = {},
    public standby = ["spare"],
  ) {
    const day = { feed: "kraken", date: DATE, days: 1, lines: 3000, ...options } as DayOptions;
    [this.feed, this.days, this.lines] = [day.feed, day.days, [...sampleDay(day)]];
  }

  get config() {
    return { feeds: { [this.feed]: { streams: { main: { standby: this.standby } } } } };
  }

  folder(stream: string): string {
    return join(this.root, this.feed, stream, DATE);
  }

  /** A standby hears each line 30 ms after `main` does, unless the line says otherwise. */
  record(stream: string, lines: readonly SampleLine[] = this.lines): this {
    const { root, feed } = this;
    rmSync(join(root, feed, stream), { recursive: true, force: true });
    const heard = lines.map((line) => ({ ...line, latency: line.latency ?? (stream === "main" ? 40 : 70) }));
    for (const [date, own] of byDay(heard, DATE, this.days))
      if (own.length > 0) archive(own, { root, feed, stream, date, rotationMinutes: 240, gzipLevel: 1 });
    return this;
  }

  /** Runs a cycle, and gives the first day of `main`. */
  async run(now = "2026-07-03T06:00:00Z") {
    const { workspace, root } = this;
    const config = { ...this.config, policy: { expect_daily: false } };
    const { datasets } = await runInProcess(root, { workspace, config, now });
    const state = datasets.find(({ id }) => id === `${this.feed}/main/${DATE}`);
    const stores = { work: new FolderReader(workspace), canonical: new FolderReader(this.canonical) };
    const report = await findReport(stores as never, state.report);
    return { state, report, datasets, standby: report.checks.find(({ check }) => check === "standby") };
  }

  select(columns: string, table: string, rest = "") {
    return query(`select ${columns} from ${tableGlob(this.canonical, table)} ${rest}`);
  }

  /** What the market did, as the tables have it: all but who heard it, and when. */
  async market() {
    const order = "order by instrument, date, source_line, item";
    const tops = await this.select("instrument, bid_price, bid_size, ask_price, ask_size", "tops", order);
    return {
      trades: await this.select("instrument, ts_event, price, size, side, trade_id", "trades", "order by all"),
      tops: tops.filter((top, row) => JSON.stringify(top) !== JSON.stringify(tops[row - 1])),
    };
  }
}
