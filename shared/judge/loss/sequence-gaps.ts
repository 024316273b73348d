import type { Window } from "../../base/time.js";
import type { Batch, Place } from "../../model/batch.js";
import { DUPLICATE, FROM_SNAPSHOT, LIVE, RESTART } from "../../model/batch.js";
import type { Facts } from "../facts/facts.js";
import { numberBefore, type Scope } from "../ledger/exchange-sequences.js";
import { CLOCK_SLACK, LEAST_SILENCE, SEVERAL } from "../thresholds.js";
import type { LineMarks, Sign } from "./line-marks.js";
import type { Traces } from "./loss.js";
import { ALL_TABLES, BOOK, lossOf, MOST_LOSSES, tableBit } from "./loss.js";

/** A late message or a snapshot can fill only the newest gaps of its scope. Older ones are settled. */
const OPEN_GAPS = 128;

/** A place where a scope's numbers do not go on by one. The window lies between the messages on either side. */
export interface Step extends Window {
  run: Run;
  /** The `source_line` after it. */
  line: number;
}

/** Missing numbers. Where the numbers start again, `missing` is 0. */
export interface Gap extends Step {
  from: number;
  missing: number;
  place: Place;
  /** A known loss lies in it. Set once the day has been read. */
  isExplained?: boolean;
}

/** One scope's numbers so far. There can be one for each of a million instruments, so it holds no text. */
export class Run {
  messages = 0;
  /** When its first message came. */
  first: number;
  last: number;
  /** The number that would have come next, had there been no restart. */
  resumesAt = Number.NaN;
  /** The last snapshot that is joined by its id: that id, and its time and `source_line`. */
  snapshot: number;
  snapshotTime: number;
  snapshotLine = -1;
  /** How many signs of a new connection had come by its last message. */
  signs = 0;
  restarts = 0;
  gaps: Gap[] = [];
  lastBreak: Step | undefined = undefined;

  constructor(
    readonly scope: Scope,
    /** The recorder's older files have no shard, and so can mix the numbers of several subscriptions. */
    readonly lacksShard: boolean,
    /** Its numbers are one instrument's trades, and nothing else. */
    readonly countsTrades: boolean,
  ) {
    this.first = this.snapshotTime = scope.opened?.time ?? Number.NaN;
    this.last = scope.opened?.last ?? Number.NaN;
    this.snapshot = scope.opened?.whole ?? Number.NaN;
  }
}

/** The one walk over the exchange's numbers. It finds what is missing, which books that breaks, and what it rules out. */
export class SequenceGaps {
  received = 0;
  tradesReceived = 0;
  /** By the scope's id. */
  readonly runs: (Run | undefined)[] = [];
  /** Where a book's updates are missing or out of order. A late update fills its gap, but does not mend the book. */
  readonly breaks: Step[] = [];
  /** Signs of a new connection: a subscription's numbers start again, or another takes its place. */
  readonly restarts: (Sign & { since: number })[] = [];
  /** The long pauses across which numbers did not go on. One that `skips` ends in a snapshot from past the next update. */
  readonly jumps: (Step & { skips: boolean })[] = [];
  private gaps = 0;
  private collisions = 0;
  private readonly tableBits: number[];
  /** The scopes that are no one instrument's. */
  private readonly subscriptions: Scope[];

  constructor(
    private readonly facts: Facts,
    private readonly marks: LineMarks,
    private readonly traces: Traces,
  ) {
    this.tableBits = facts.context.venue.messages.map(({ table }) => tableBit(table));
    this.subscriptions = facts.context.ledger.exchange.scopes.filter(({ instrument }) => instrument < 0);
  }

  /** One subscription sends in order. Numbers that keep taking turns are those of several. */
  get isMixed(): boolean {
    return this.facts.context.source.mixesSubscriptions || this.collisions >= SEVERAL;
  }

  add(batch: Batch): void {
    const { length, line, type, mode, step, scope: ids } = batch.sequences;
    const { times } = this.facts.clock;
    const { isJoined } = this.facts.context.ledger.exchange;
    const { signs } = this.marks;
    for (let row = 0; row < length; row++) {
      const run = this.runs[ids[row]] ?? this.runOf(batch, row);
      const { scope } = run;
      const time = times[line[row]];
      scope.tables |= this.tableBits[type[row]];
      if (mode[row] === RESTART && isJoined[type[row]]) {
        this.addSnapshot(batch, row, run);
        continue;
      }
      if (scope.instrument < 0 && (step[row] !== 1 || run.signs + run.restarts < signs.length + this.restarts.length))
        this.addSubscription(batch, row, run);
      if (step[row] !== 1 && !Number.isNaN(step[row])) this.addStep(batch, row, run);
      this.addNumber(batch, row, run);
      if (run.messages++ === 0 && Number.isNaN(run.first)) run.first = time;
      if (time > 0) scope.time = time;
      scope.line = batch.firstLine + line[row];
    }
  }

  /** Every gap, in order of line. */
  finish(): Gap[] {
    for (const run of this.runs) {
      // The day ended with a snapshot whose id is past the last update's, so the updates between them were lost.
      if (run && run.snapshot > run.scope.last && run.snapshotLine > run.scope.line)
        this.breaks.push({ run, start: run.scope.time, end: run.snapshotTime, line: run.snapshotLine });
    }
    return this.runs.flatMap((run) => run?.gaps ?? []).sort((a, b) => a.line - b.line);
  }

  /** Whether the numbers of a shard, or of some tables, go on unbroken across a pause. That shows a halt, and no loss. */
  showHalt({ start, end }: Window, shard = -1, tables = ALL_TABLES): boolean {
    const [from, to] = [start + CLOCK_SLACK, end - CLOCK_SLACK];
    const isOwn = ({ scope }: Run): boolean =>
      (shard < 0 || scope.shard === shard) && (tables === ALL_TABLES || (scope.tables & tables) > 0);
    // One instrument can be idle through an outage, so its numbers tell only where most messages have numbers.
    const areTelling = tables !== ALL_TABLES || 2 * this.received >= this.facts.context.ledger.lines.data;
    const spans = (run: Run): boolean =>
      run.first <= from && run.scope.time >= to && (areTelling || run.scope.instrument < 0);
    return (
      this.runs.some((run) => run && isOwn(run) && spans(run)) &&
      !this.jumps.some((jump) => jump.start < to && jump.end > from && isOwn(jump.run))
    );
  }

  private runOf({ sequences }: Batch, row: number): Run {
    const { ledger, venue } = this.facts.context;
    const scope = ledger.exchange.scopes[sequences.scope[row]];
    const { sequence, table } = venue.messages[sequences.type[row]];
    const lacksShard = scope.shard < 0 && sequence === "subscription";
    const run = new Run(scope, lacksShard, sequence === "instrument" && table === "trades");
    this.runs[scope.id] = run;
    if (scope.instrument < 0 && !scope.opened) this.subscriptions.push(scope);
    return run;
  }

  /** The ids of a book that is only ever sent whole skip as they like, so they show nothing. */
  private addSnapshot({ sequences, lines, firstLine }: Batch, row: number, run: Run): void {
    const line = sequences.line[row];
    if (lines.class[line] === DUPLICATE || this.facts.context.venue.messages[sequences.type[row]].depth) return;
    run.snapshot = sequences.exchange_seq[row];
    run.snapshotTime = this.facts.clock.timeFrom(line);
    run.snapshotLine = firstLine + line;
  }

  /** A subscription's numbers that go on show that its connection lived. */
  private addSubscription(batch: Batch, row: number, run: Run): void {
    const { scope } = run;
    const [step, line] = [batch.sequences.step[row], batch.sequences.line[row]];
    const at = batch.firstLine + line;
    if (!(step >= 1) && batch.lines.class[line] !== DUPLICATE) this.addRestart(scope, at, this.facts.clock.times[line]);
    const pass = (signs: readonly Sign[], from: number): number => {
      let next = from;
      for (; next < signs.length && signs[next].line <= at; next++) {
        const sign = signs[next];
        if (step === 1 && sign.shard === scope.shard && sign.books === "doubted") sign.isRefuted = true;
      }
      return next;
    };
    run.signs = pass(this.marks.signs, run.signs);
    run.restarts = pass(this.restarts, run.restarts);
  }

  private addRestart(scope: Scope, line: number, time: number): void {
    const peers = this.subscriptions.filter(({ shard }) => shard === scope.shard);
    const latest = (scopes: Scope[]): number => scopes.reduce((most, one) => Math.max(most, one.time || 0), 0);
    const since = scope.time || latest(peers.filter(({ tables }) => tables & scope.tables));
    if (since === 0 || this.restarts.length >= MOST_LOSSES) return;
    const start = latest(peers);
    const more = { shard: scope.shard, books: "doubted" as const };
    const loss = lossOf("reconnect", { start, end: time }, line, "the venue's numbers start again", more);
    this.restarts.push({ ...loss, time, lastData: start, since });
  }

  private addStep({ sequences, firstLine }: Batch, row: number, run: Run): void {
    const { scope } = run;
    const [step, mode, line] = [sequences.step[row], sequences.mode[row], sequences.line[row]];
    if (mode === FROM_SNAPSHOT ? step < 1 : mode === RESTART && step === 0) return;
    // If the updates go on from a snapshot's id, the snapshot holds all that the gap lost, and the break ends there.
    const before = numberBefore(sequences.exchange_seq[row], sequences.first_seq[row], sequences.previous_seq[row]);
    const isBridged = step > 1 && run.snapshot >= before;
    const start = scope.time || run.snapshotTime;
    const found = isBridged
      ? { run, start, end: run.snapshotTime, line: run.snapshotLine }
      : { run, start, end: this.facts.clock.times[line], line: firstLine + line };
    const { recurs } = this.facts.context.venue.messages[sequences.type[row]];
    if (found.end - found.start >= LEAST_SILENCE && this.jumps.length < MOST_LOSSES)
      this.jumps.push({ ...found, skips: mode === RESTART && step > 1 && !recurs });
    if (!(scope.tables & BOOK) || (mode === RESTART && !(recurs && step > 1))) return;
    if (!isBridged) this.traces.add(line, scope.id);
    if (run.lastBreak && this.breaks.length >= MOST_LOSSES) run.lastBreak.line = found.line;
    else {
      run.lastBreak = found;
      this.breaks.push(found);
    }
  }

  private addNumber(batch: Batch, row: number, run: Run): void {
    const { line, exchange_seq, first_seq, previous_seq, mode, step } = batch.sequences;
    // In a chain of previous ids the numbers skip, so each message counts as one, and so does each break.
    const isChained = !Number.isNaN(previous_seq[row]);
    const seq = isChained ? (run.last || 0) + (step[row] > 1 ? 2 : step[row] < 1 ? 0 : 1) : exchange_seq[row];
    const first = isChained || Number.isNaN(first_seq[row]) ? seq : first_seq[row];
    if (first > run.last + 1 && mode[row] !== RESTART) {
      // What looked like a restart was a few stale messages, if the numbers go on from where they were.
      if (first !== run.resumesAt) this.open(batch, row, run, first - 1 - run.last);
      else if (run.lacksShard) this.collisions++;
    } else if (seq <= run.last && mode[row] !== RESTART) {
      // A number that comes again in a snapshot, or in a duplicate, says nothing of the connection.
      const isNew = mode[row] === LIVE && batch.lines.class[line[row]] !== DUPLICATE;
      const fills = this.fill(run, seq);
      if (fills && isNew && run.lacksShard && !(batch.lines.recorder_step[line[row]] < 0)) this.collisions++;
      if (fills || !isNew) return;
      this.open(batch, row, run, 0);
      run.resumesAt = run.last + 1;
    }
    this.received += seq - first + 1;
    if (run.countsTrades) this.tradesReceived++;
    run.last = seq;
  }

  private open(batch: Batch, row: number, run: Run, missing: number): void {
    const line = batch.sequences.line[row];
    const [end, last] = [this.facts.clock.times[line], run.gaps.at(-1)];
    if (!this.facts.clock.hasRecorderNumbers) this.traces.seams.push(line);
    if (last && this.gaps >= MOST_LOSSES) {
      Object.assign(last, { end, missing: last.missing + missing });
      return;
    }
    this.gaps++;
    const [start, place] = [run.scope.time, batch.place(line)];
    run.gaps.push({ run, start, end, line: batch.firstLine + line, from: run.last + 1, missing, place });
  }

  /** Takes a late number out of its gap. Gaps from before a restart are of other numbers. */
  private fill(run: Run, seq: number): boolean {
    const { gaps } = run;
    for (let at = gaps.length - 1; at >= 0 && at >= gaps.length - OPEN_GAPS && gaps[at].missing > 0; at--) {
      const { from, missing } = gaps[at];
      if (seq < from || seq >= from + missing) continue;
      const rest = [
        { ...gaps[at], missing: seq - from },
        { ...gaps[at], from: seq + 1, missing: from + missing - seq - 1 },
      ];
      gaps.splice(at, 1, ...rest.filter((part) => part.missing > 0));
      this.received++;
      if (run.countsTrades) this.tradesReceived++;
      return true;
    }
    return false;
  }
}
