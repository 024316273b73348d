import type { Window } from "../../base/time.js";
import { common } from "../../base/windows.js";
import { lasting } from "../../base/wording.js";
import type { Batch } from "../../model/batch.js";
import { CONTROL } from "../../model/batch.js";
import { CLEAR } from "../../model/tables.js";
import type { Facts } from "../facts/facts.js";
import { dayBefore } from "../state/midnight.js";
import { LEAST_SILENCE, MISSED_BEATS, TELLING } from "../thresholds.js";
import { tableBit } from "./loss.js";

/** One message type of one instrument, or a control type of the stream. */
class Series {
  first = Number.NaN;
  last = Number.NaN;
  /** The number, sum and sum of squares of the ordinary gaps. Stops are left out. */
  private gaps = 0;
  private sum = 0;
  private squares = 0;
  private missed = 0;
  readonly stops: Window[] = [];

  get period(): number {
    return this.sum / this.gaps;
  }

  /** Whether it is periodic: it seldom stops, and its gaps' standard deviation is under half of their mean. */
  get isSteady(): boolean {
    const variance = this.squares / this.gaps - this.period ** 2;
    return this.gaps >= TELLING && 4 * variance < this.period ** 2 && TELLING * this.missed <= this.gaps;
  }

  isStop(gap: number): boolean {
    return gap >= LEAST_SILENCE && gap >= MISSED_BEATS * this.period;
  }

  beat(time: number): void {
    const gap = time - this.last;
    if (!(gap > 0)) {
      if (Number.isNaN(this.first)) this.first = this.last = time;
      return;
    }
    if (!this.isStop(gap)) {
      this.gaps++;
      this.sum += gap;
      this.squares += gap * gap;
    } else if (this.missed++ <= TELLING + this.gaps / TELLING) this.stops.push({ start: this.last, end: time });
    this.last = time;
  }
}

/** A time in which something that comes like clockwork did not. */
export interface MissedBeats extends Window {
  /** -1 and 0 for a heartbeat. */
  instrument: number;
  tables: number;
  period: number;
  detail: string;
  /** The part in which no data came at all, if that is most of it. */
  silence: Window | undefined;
}

/** Follows what can come like clockwork: heartbeats, whole books and mark prices. */
export class Clockwork {
  /** By message type, and then by instrument plus one. */
  private readonly series: (Series | undefined)[][];
  private readonly hasWholeBooks: boolean;

  constructor(private readonly facts: Facts) {
    const { messages, traits } = facts.context.venue;
    this.series = messages.map(() => []);
    this.hasWholeBooks = messages.some(({ recurs }) => recurs) && traits.book?.fillGrace === undefined;
  }

  add({ lines, quotes, book }: Batch): void {
    const { class: lineClass, type, ts_recv } = lines;
    for (let line = lineClass.indexOf(CONTROL); line >= 0; line = lineClass.indexOf(CONTROL, line + 1))
      if (type[line] >= 0) this.beat(type[line], -1, ts_recv[line]);
    for (let row = 0; row < quotes.length; row++)
      if (quotes.mark_price[row] > 0) this.beat(quotes.type[row], quotes.instrument[row], quotes.time[row]);
    if (!this.hasWholeBooks) return;
    for (let row = book.action.indexOf(CLEAR); row >= 0; row = book.action.indexOf(CLEAR, row + 1))
      if (book.is_snapshot[row] !== 1) this.beat(book.type[row], book.instrument[row], book.time[row]);
  }

  /** The times in which a periodic series was absent: before its first message, in a stop, or after its last. */
  finish(): MissedBeats[] {
    const { context, pauses, due, window } = this.facts;
    // Heartbeats can have gone on after the last data of the day before.
    const heard = Math.max(due.start, Math.min(dayBefore(context)?.time || 0, window.start));
    return context.venue.messages.flatMap(({ type, table, opens }, index) =>
      this.series[index].flatMap((series, slot) => {
        if (!series?.isSteady || opens) return [];
        const [before, after] = [
          { start: heard, end: series.first },
          { start: series.last, end: due.end },
        ];
        const detail = `${type} comes every ${lasting(series.period)}, and did not`;
        return [before, ...series.stops, after].flatMap((stop): MissedBeats[] => {
          const { start, end } = common(stop, pauses.all[pauses.indexAt((stop.start + stop.end) / 2)]);
          const isSilent = end - start >= Math.max(LEAST_SILENCE, (stop.end - stop.start) / 2);
          if (!series.isStop(stop.end - stop.start) || (stop === before && !isSilent)) return [];
          const silence = isSilent ? { start, end } : undefined;
          return [{ ...stop, instrument: slot - 1, tables: tableBit(table), period: series.period, detail, silence }];
        });
      }),
    );
  }

  private beat(type: number, id: number, time: number): void {
    if (!(time > 0)) return;
    const ofType = this.series[type];
    ofType[id + 1] ??= new Series();
    ofType[id + 1]?.beat(time);
  }
}
