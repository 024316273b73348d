import type { Window } from "../../base/time.js";
import type { Batch } from "../../model/batch.js";
import { AFFECTED, type Affected } from "../../model/tables.js";
import { dayBefore } from "../state/midnight.js";
import { Activity } from "./activity.js";
import { Clock } from "./clock.js";
import type { Context } from "./context.js";
import { Endings } from "./endings.js";
import { InstrumentLog } from "./instruments.js";
import { Kinds } from "./kinds.js";
import { Lives } from "./lives.js";
import { Pauses } from "./pauses.js";
import { quietIn } from "./quiet-hours.js";

/** What is measured of every recording, once, for the finders of loss and the checks to read. */
export class Facts {
  readonly clock: Clock;
  readonly log: InstrumentLog;
  readonly activity: Activity;
  readonly lives: Lives;
  readonly kinds: Kinds;

  // The rest is set by `finish`.
  /** The dataset's window, or the span of loose captures. NaN if those have no live row with a time. */
  window!: Window;
  /** The time in which data was due: from the last data of the day before, to the window's end or the present. */
  due!: Window;
  quiet!: Window[];
  /** The pauses in the stream's live data, outside quiet hours. */
  pauses!: Pauses;
  endings!: Endings;
  /** Whether the stream is mostly of a prediction market, for the rules about all its instruments at once. */
  isPredictionMarket!: boolean;

  private readonly ofTables: Partial<Record<Affected, Pauses>> = {};

  constructor(readonly context: Context) {
    this.kinds = new Kinds(context);
    this.clock = new Clock(context);
    this.log = new InstrumentLog(context);
    this.activity = new Activity(context);
    this.lives = new Lives(context, this.activity);
  }

  add(batch: Batch): void {
    for (const part of [this.clock, this.log, this.activity, this.lives]) part.add(batch);
  }

  finish(bookMid: (id: number) => number): void {
    const { context, activity } = this;
    const { window } = context.recording;
    const data = { start: activity.first, end: activity.last };
    this.clock.finish();
    this.isPredictionMarket = this.kinds.areContracts(this.log.named);
    this.window = window ?? (data.start <= data.end ? data : { start: Number.NaN, end: Number.NaN });
    const lastLive = dayBefore(context)?.shards.map(({ live }) => live) ?? [];
    const start = Math.min(this.window.start, lastLive.length > 0 ? Math.max(...lastLive) : Number.POSITIVE_INFINITY);
    this.due = window ? { start, end: Math.min(window.end, context.now) } : this.window;
    this.quiet = this.window.end > 0 ? quietIn(context.quietHours, { start, end: this.window.end }) : [];
    this.pauses = new Pauses(activity.runs(), this.due, this.quiet);
    this.endings = new Endings(this.kinds, this.log, data, bookMid);
  }

  /** After `finish`: the pauses in one table's news. */
  pausesOf(table: Affected): Pauses {
    this.ofTables[table] ??= new Pauses(this.activity.tables[AFFECTED.indexOf(table)].runs(), this.due);
    return this.ofTables[table];
  }
}
