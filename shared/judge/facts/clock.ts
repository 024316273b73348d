import { grown } from "../../base/bytes.js";
import { firstIndex } from "../../base/numbers.js";
import type { Window } from "../../base/time.js";
import type { Batch } from "../../model/batch.js";
import { INVALID } from "../../model/batch.js";
import { REDELIVERED } from "../ledger/recorder-sequence.js";
import { CLOCK_SLACK, LONGEST_LAG, ONE_EVENT } from "../thresholds.js";
import type { Context } from "./context.js";

/**
 * How far the recording had got at each line. Only a line that was read in full, for the first time, moves the clock:
 * a torn line, a repeat or a note of a disconnect does not show that the recorder was still hearing the venue.
 */
export class Clock {
  /** For each line of the current batch: its time, or that of the last line before it that moved the clock. */
  times = new Float64Array(0);
  /** 1 for each line that moved it. */
  moves = new Uint8Array(0);
  /** The time as the current batch began, and as it ended. */
  before = Number.NaN;
  time: number;
  /** When the recorder last wrote anything, a heartbeat included. */
  lastReceived = Number.NEGATIVE_INFINITY;
  hasRecorderNumbers = false;
  /** With no receive times: the most by which one line's exchange time was behind that of the line before. */
  disorder = 0;
  /** The time that each file's lines span. */
  readonly files: Window[];
  /** A line's time and number, for about one line a second. */
  private readonly index: [time: number, line: number][] = [];
  private indexed = Number.NEGATIVE_INFINITY;

  constructor({ opening, recording }: Context) {
    this.time = opening?.time ?? Number.NaN;
    this.files = recording.files.map(() => ({ start: Number.NaN, end: Number.NaN }));
  }

  add(batch: Batch): void {
    const { length, class: lineClass, ts_recv, is_disconnect, is_damage, file } = batch.lines;
    const { recorder_seq, recorder_step } = batch.lines;
    this.times = grown(this.times, length);
    this.moves = new Uint8Array(length);
    const stated = Number.isNaN(ts_recv[0] + ts_recv[length - 1]) ? this.byExchange(batch) : ts_recv;
    const { times, moves, files } = this;
    let { time, lastReceived, indexed } = this;
    this.before = time;
    for (let line = 0; line < length; line++) {
      if (recorder_seq[line] >= 0) this.hasRecorderNumbers = true;
      if (ts_recv[line] > lastReceived) lastReceived = ts_recv[line];
      const isWhole = lineClass[line] < INVALID && is_disconnect[line] !== 1 && is_damage[line] !== 1;
      if (isWhole && stated[line] > 0 && recorder_step[line] !== REDELIVERED) {
        time = stated[line];
        moves[line] = 1;
        const span = files[file[line]];
        if (!(span.start <= time)) span.start = time;
        if (!(span.end >= time)) span.end = time;
        if (time >= indexed + ONE_EVENT || time < indexed - LONGEST_LAG) {
          indexed = time;
          this.index.push([time, batch.firstLine + line]);
        }
      }
      times[line] = time;
    }
    Object.assign(this, { time, lastReceived, indexed });
  }

  /** The clock just before a line of the current batch. */
  timeBefore(line: number): number {
    return line > 0 ? this.times[line - 1] : this.before;
  }

  /** The time of a line, or if it has none, of the next line of the batch that has. */
  timeFrom(line: number): number {
    const next = this.moves.indexOf(1, line);
    return this.times[next < 0 ? line : next];
  }

  finish(): void {
    this.index.sort((a, b) => a[0] - b[0]);
  }

  /** After `finish`: the `source_line` of a line that came at this time or within a second after it, or else of the next. */
  lineAt(time: number): number {
    const { index } = this;
    return index[firstIndex(index.length, (at) => index[at][0] >= time)]?.[1] ?? Number.POSITIVE_INFINITY;
  }

  /** A line with no receive time takes the exchange time of its first live row. */
  private byExchange({ lines: { length, ts_recv }, market, book }: Batch): Float64Array {
    const times = ts_recv.slice(0, length);
    for (const { length: rows, line, time, is_snapshot } of market) {
      for (let row = 0; row < rows; row++) {
        if (is_snapshot[row] !== 1 && Number.isNaN(times[line[row]])) times[line[row]] = time[row];
      }
    }
    // A snapshot can bear the time of the book's last change, so its time counts only where that moves the clock on.
    let latest = this.time;
    for (let line = 0, row = 0; line < length; line++) {
      let newest = latest;
      for (; row < book.length && book.line[row] === line; row++) if (book.time[row] > newest) newest = book.time[row];
      if (Number.isNaN(times[line]) && newest > latest) times[line] = newest;
      const behind = latest - times[line];
      if (behind > this.disorder && behind <= CLOCK_SLACK) this.disorder = behind;
      if (times[line] > 0) latest = times[line];
    }
    return times;
  }
}
