import { grown } from "../../base/bytes.js";
import type { Window } from "../../base/time.js";
import type { Batch, Exclusion } from "../../model/batch.js";
import { DATA, DUPLICATE, INVALID } from "../../model/batch.js";
import { SHARDS } from "../facts/activity.js";
import type { Facts } from "../facts/facts.js";
import type { ClosingState } from "../state/closing-state.js";
import { dayBefore } from "../state/midnight.js";
import { CLOCK_SLACK, LEAST_SILENCE, MEMORY, ONE_EVENT } from "../thresholds.js";
import type { Loss, Traces } from "./loss.js";
import { ALL_TABLES, append, BOOK, lossOf, MOST_LOSSES, tableBit } from "./loss.js";

/** A sign that a connection was made anew. Its `start` is the last line before it, and `lastData` the last data. */
export interface Sign extends Loss {
  time: number;
  lastData: number;
  /** The venue's numbers went on unbroken across the sign, so the connection never dropped. */
  isRefuted?: boolean;
}

/** Whether a file goes on after a line of another, or two begin at the same moment. `last` had the line before. */
function takeTurns({ length, file, number }: Batch["lines"], last: number, spans: readonly Window[]): boolean {
  for (let line = 0, before = last; line < length; before = file[line++]) {
    if (file[line] === before || before < 0) continue;
    if (number[line] > 1 || Math.abs(spans[file[line]].start - spans[before].start) < ONE_EVENT) return true;
  }
  return false;
}

/** Follows which file has each instrument's rows, in a recording whose files are merged by time. */
class SideBySide {
  private readonly fileOf: Int32Array[] = [];

  /** For each line: the file that last had its instrument in its table, or -1. */
  formerFiles({ lines, market }: Batch): Int32Array {
    const former = new Int32Array(lines.length).fill(-1);
    for (const [table, { length, line, instrument }] of market.entries()) {
      for (let row = 0; row < length; row++) {
        const id = instrument[row];
        this.fileOf[table] = grown(this.fileOf[table] ?? new Int32Array(1).fill(-1), id + 1, -1);
        if (former[line[row]] < 0) former[line[row]] = this.fileOf[table][id];
        this.fileOf[table][id] = lines.file[line[row]];
      }
    }
    return former;
  }
}

/** Finds the losses that single lines show: those that cannot be read, the recorder's notes, and the venue's greetings. */
export class LineMarks {
  readonly damage: Loss[] = [];
  /** The files in which that damage lies. */
  readonly torn = new Set<number>();
  /** In order of line. */
  readonly signs: Sign[] = [];
  /** Losses that have not ended yet. Each ends with the next readable line of its file, or of that file's successor. */
  private open: { loss: Loss; file: number }[] = [];
  /** When each file last had a whole line. */
  private readonly lastOfFile: Float64Array;
  private lastFile = -1;
  private sideBySide: SideBySide | undefined;
  /** The times of the lines with no data in the last few seconds, and of one before them. */
  private readonly asides: number[] = [];
  /** The last sign ends with the next data, or soon after its own time: a subscription takes a moment to begin. */
  private subscribing: Sign | undefined;
  /** By shard plus one: when it last had data. */
  private readonly live = new Float64Array(SHARDS + 1).fill(Number.NaN);
  private readonly opens: boolean[];

  constructor(
    private readonly facts: Facts,
    private readonly traces: Traces,
  ) {
    const before = dayBefore(facts.context);
    this.opens = facts.context.venue.messages.map(({ opens }) => opens === true);
    const { files } = facts.context.recording;
    this.lastOfFile = new Float64Array(files.length).fill(Number.NaN);
    for (const { shard, live } of before?.shards ?? []) this.live[shard + 1] = live;
    if (!before?.last_loss?.open) return;
    const loss = lossOf(before.last_loss.open, { start: before.window.end, end: Number.NaN }, 0, "it began yesterday");
    this.open.push({
      loss: loss.cause === "damage" ? append(this.damage, loss) : this.sign({ ...loss, time: loss.start }),
      file: -1,
    });
  }

  add(batch: Batch): void {
    const { length, class: lineClass, shard, file, type } = batch.lines;
    const { exclusions, subscriptions } = batch;
    const { live, lastOfFile, opens } = this;
    if (takeTurns(batch.lines, this.lastFile, this.facts.clock.files)) this.sideBySide ??= new SideBySide();
    this.lastFile = file[length - 1] ?? this.lastFile;
    const formerFiles = this.sideBySide?.formerFiles(batch);
    const { times, moves } = this.facts.clock;
    let [excluded, acknowledged] = [0, 0];
    let nextExcluded = exclusions[0]?.line ?? length;
    for (let line = 0; line < length; line++) {
      const isData = lineClass[line] === DATA && !opens[type[line]];
      if (moves[line] === 1 && (this.open.length > 0 || this.subscribing))
        this.end(times[line], isData, file[line], formerFiles?.[line]);
      for (; nextExcluded === line; nextExcluded = exclusions[++excluded]?.line ?? length)
        this.addExcluded(batch, exclusions[excluded]);
      const slot = shard[line] < SHARDS ? shard[line] + 1 : 0;
      if (isData) {
        if (times[line] - live[slot] >= LEAST_SILENCE) this.traces.seams.push(line);
        live[slot] = times[line];
        lastOfFile[file[line]] = times[line];
        continue;
      }
      let renews = false;
      for (; acknowledged < subscriptions.length && subscriptions.line[acknowledged] <= line; acknowledged++)
        renews ||= subscriptions.instrument[acknowledged] >= 0;
      if (lineClass[line] !== DUPLICATE) this.addNote(batch, line, slot, renews);
      if (moves[line] === 1) lastOfFile[file[line]] = times[line];
    }
  }

  private sign(found: Omit<Sign, "lastData">): Sign {
    const sign = { ...found, lastData: Math.min(this.live[found.shard + 1], found.start || found.time) };
    const last = this.signs.at(-1);
    if (!last || this.signs.length < MOST_LOSSES) this.signs.push(sign);
    else Object.assign(last, { end: sign.end, line: sign.line, isRefuted: false });
    return this.signs[this.signs.length - 1];
  }

  /** No line will come to end what is still open. Returns the cause of such a loss. */
  finish(end: number): Loss["cause"] | undefined {
    for (const { loss } of this.open) loss.end = end;
    return this.open.find(({ loss }) => loss.tables === ALL_TABLES)?.loss.cause;
  }

  close(): ClosingState["shards"] {
    return [...this.live.entries()]
      .filter(([, live]) => live > this.facts.clock.time - MEMORY)
      .map(([slot, live]) => ({ shard: slot - 1, live }));
  }

  /** Where files lie side by side, as with one for each symbol, the others say nothing of the one that has a loss. */
  private before({ lines }: Batch, line: number): Window {
    const ofFile = this.sideBySide && this.lastOfFile[lines.file[line]];
    return { start: ofFile || this.facts.clock.timeBefore(line), end: Number.NaN };
  }

  private end(time: number, isData: boolean, file: number, formerFile: number | undefined): void {
    const endsAll = !this.sideBySide || Number.isNaN(this.lastOfFile[file]);
    this.open = this.open.filter((one) => {
      one.loss.end = time;
      return !endsAll && one.file >= 0 && one.file !== file && one.file !== formerFile;
    });
    if (!isData || !this.subscribing) return;
    this.subscribing.end = Math.min(this.subscribing.end, time);
    this.subscribing = undefined;
  }

  private addNote(batch: Batch, line: number, slot: number, renews: boolean): void {
    const { lines, firstLine } = batch;
    const {
      facts: { clock },
      asides,
    } = this;
    const before = this.before(batch, line);
    if (lines.is_damage[line] === 1 && lines.class[line] < INVALID)
      this.damaged(batch, line, lossOf("damage", before, firstLine + line, "a part of a capture could not be read"));
    const time = clock.times[line];
    if (clock.moves[line] === 1 && time !== asides.at(-1)) asides.push(time);
    while (Math.abs(time - asides[1]) >= CLOCK_SLACK) asides.shift();
    const isNote = lines.is_connect[line] === 1 || lines.is_disconnect[line] === 1;
    if (!isNote && !renews && !(lines.type[line] >= 0 && this.opens[lines.type[line]])) return;
    // The lines just before a sign can be the new connection's greeting, and show nothing of the old one.
    const heard = Math.max(this.live[slot], time - asides[0] >= CLOCK_SLACK ? asides[0] : 0);
    if (heard < before.start) before.start = heard;
    const whose = slot > 0 ? `shard ${slot - 1}` : "the recorder";
    const detail = isNote ? `${whose} noted a new connection` : `${whose} reconnected, or subscribed anew`;
    // Where each symbol has a file, a note can come after the snapshots of the others.
    const breaksBooks = isNote && !this.sideBySide;
    const more: Partial<Loss> = { shard: slot - 1, books: breaksBooks ? "suspect" : "doubted" };
    const sign = this.sign({ ...lossOf("reconnect", before, firstLine + line, detail, more), time });
    if (breaksBooks) this.traces.add(line);
    else this.traces.seams.push(line);
    if (clock.moves[line] === 0) this.open.push({ loss: sign, file: lines.file[line] });
    else {
      // Of the signs that come together, the last gives the end.
      if (this.subscribing) this.subscribing.end = Math.min(this.subscribing.end, time);
      sign.end = time + CLOCK_SLACK;
      this.subscribing = sign;
    }
  }

  private addExcluded(batch: Batch, { cause, type, line, reason }: Exclusion): void {
    if (cause !== "not_json" && cause !== "invalid" && cause !== "unknown") return;
    const message = this.facts.context.venue.messages.find((declared) => declared.type === type);
    const tables = message ? tableBit(message.table) : ALL_TABLES;
    const detail = `a line could not be read (${type === undefined ? "" : `${type}: `}${reason})`;
    // A line that is glued to a torn one came after the loss. The other messages in an invalid line may have come
    // before it.
    const after = batch.firstLine + line + Number(cause !== "not_json");
    if (tables > 0) this.damaged(batch, line, lossOf("damage", this.before(batch, line), after, detail, { tables }));
  }

  private damaged({ lines }: Batch, line: number, found: Loss): void {
    const loss = append(this.damage, found);
    const file = lines.file[line];
    this.torn.add(file);
    if (!this.open.some((one) => one.loss === loss && one.file === file)) this.open.push({ loss, file });
    if (found.tables & BOOK) this.traces.add(line);
    else this.traces.seams.push(line);
  }
}
