import type { Window } from "../../base/time.js";
import { lengthOf, overlapping, union, without } from "../../base/windows.js";
import type { Batch } from "../../model/batch.js";
import type { FoundLoss } from "../../model/verdict.js";
import type { Facts } from "../facts/facts.js";
import { isUnusual, mayBeLull } from "../facts/pauses.js";
import { Stops } from "../facts/stops.js";
import type { Scope } from "../ledger/exchange-sequences.js";
import type { ClosingState } from "../state/closing-state.js";
import { dayBefore, SEAM } from "../state/midnight.js";
import { LEAST_SILENCE, LEAST_STALL, MANY, MISSED_BEATS, TELLING } from "../thresholds.js";
import type { MissedBeats } from "./clockwork.js";
import { Clockwork } from "./clockwork.js";
import { gapLosses, KnownLosses } from "./explain.js";
import { fileLosses } from "./files.js";
import { LineMarks } from "./line-marks.js";
import type { Loss } from "./loss.js";
import { ALL_TABLES, lossOf, Traces } from "./loss.js";
import { Reconnects } from "./reconnects.js";
import { RecorderGaps, UNCONVERTED } from "./recorder-gaps.js";
import { Renewals } from "./renewals.js";
import type { Gap } from "./sequence-gaps.js";
import { SequenceGaps } from "./sequence-gaps.js";
import { lineAfter, Silences } from "./silences.js";
import { pausesWithLosses, SingleTables, STOPPED_TABLES } from "./single-instruments.js";
import { PACES, Stalls } from "./stalls.js";
import { stoppedInstruments } from "./stopped-instruments.js";

const isTotal = ({ instrument, shard, tables }: Loss): boolean => instrument < 0 && shard < 0 && tables === ALL_TABLES;

/**
 * Runs every finder of loss. No limit of the config reaches them. They work from the surest evidence to the weakest, and
 * each leaves alone what those before it have explained.
 */
export class Losses {
  readonly traces = new Traces();
  readonly recorder: RecorderGaps;
  readonly sequences: SequenceGaps;
  readonly renewals: Renewals;
  readonly silences: Silences;
  private readonly marks: LineMarks;
  private readonly clockwork: Clockwork;
  private singleTables!: SingleTables;
  private open: Loss["cause"] | undefined;

  // The rest is set by `finish`.
  list: Loss[] = [];
  gaps!: Gap[];
  stalls!: Stalls;
  stops!: Stops;
  known!: KnownLosses;
  /** The outages that a script's recording shows by itself. They count against the usable share, and draw no other alarm. */
  outages: Window[] = [];

  constructor(private readonly facts: Facts) {
    this.marks = new LineMarks(facts, this.traces);
    this.recorder = new RecorderGaps(facts, this.traces);
    this.sequences = new SequenceGaps(facts, this.marks, this.traces);
    this.renewals = new Renewals(facts, this.traces);
    this.silences = new Silences(facts, this.sequences);
    this.clockwork = new Clockwork(facts);
  }

  add(batch: Batch): void {
    this.traces.clear();
    if (batch.firstLine === 1 && this.betweenWindows().length > 0) this.traces.add(0);
    for (const finder of [this.marks, this.recorder, this.sequences, this.renewals, this.clockwork]) finder.add(batch);
  }

  /** `ofBooks` has the losses that rebuilding the books found, such as a wrong checksum. */
  finish(ofBooks: readonly Loss[]): void {
    const { facts, marks, sequences } = this;
    const { window, clock, context } = facts;
    this.open = marks.finish(Math.max(window.end, clock.time || 0));
    this.gaps = sequences.finish();
    this.stalls = new Stalls(facts, sequences);
    this.stops = new Stops(facts);
    this.singleTables = new SingleTables(facts, sequences);

    const [ofAll, ofOne] = new Reconnects(facts, sequences, this.gaps).find(marks.signs, this.renewals);
    const shown = [...marks.damage, ...ofAll];
    const certain = [
      ...this.betweenWindows(),
      ...shown,
      ...ofOne,
      ...this.recorder.finish(),
      ...fileLosses(facts, marks.torn),
    ];
    for (const loss of certain) if (!(loss.start > 0)) loss.start = Math.min(window.start, loss.end);
    const missed = this.clockwork.finish();
    const noBeats = union(
      missed.flatMap(({ silence }) => (silence && silence.end - silence.start >= LEAST_STALL ? silence : [])),
    );
    for (const loss of shown.length <= MANY ? shown : [])
      loss.isOrdinary = mayBeLull(facts.pauses.at(loss)) && overlapping(loss, noBeats).length === 0;
    if (!clock.hasRecorderNumbers) this.outages = union(shown.filter(isTotal));

    const isEmpty = context.ledger.lines.data === 0 && context.recording.identity;
    const silences = isEmpty
      ? [lossOf("silence", window, Number.POSITIVE_INFINITY, "the day has no data")]
      : this.silences.losses(
          certain.filter((loss) => isTotal(loss) && !loss.isHidden),
          missed,
        );
    const broad = [...certain, ...silences];
    // Where a market lives for five minutes, a day has nearly three hundred changeovers.
    for (const loss of broad.length <= TELLING * MANY ? broad : [])
      loss.isOrdinary ||= isTotal(loss) && facts.endings.isChangeover(loss);
    this.known = new KnownLosses(broad.filter(({ end }) => end > 0));
    const stopped = [
      ...this.stalls.losses(),
      ...this.singleTables.losses(),
      ...this.missedBeats(missed, union([...facts.quiet, ...broad.filter(isTotal)])),
      ...stoppedInstruments(facts, this.stops, this.renewals.unannounced),
    ];
    const told = broad.filter((loss) => isTotal(loss) && !loss.isHidden);
    const unusual = this.gaps.length > 0 ? this.silences.ofStream(2 * LEAST_SILENCE, isUnusual, told) : [];
    const narrow = [...gapLosses(facts, sequences, this.gaps, this.known, unusual), ...ofBooks];
    this.list = [...broad, ...stopped, ...narrow, ...pausesWithLosses(facts, narrow)];
  }

  /** Takes a loss that a check has found. */
  addFound(check: string, { cause, detail, slack = 0, ...window }: FoundLoss): void {
    this.list.push(lossOf(cause, window, lineAfter(this.facts, window, slack), detail, { check }));
  }

  /** The start of the first loss after a scope's last message, or NaN. It explains a gap that the next day finds. */
  doubted({ time, line, tables, instrument, shard, opened }: Scope): number {
    if (line < 0 && opened && opened.doubted > 0) return opened.doubted;
    const since = { start: time, end: Number.POSITIVE_INFINITY };
    return this.known.firstIn(since, tables, instrument, shard)?.start ?? Number.NaN;
  }

  close(): Pick<ClosingState, "shards" | "last_loss" | "checks"> {
    const end = this.list.filter(isTotal).reduce((latest, loss) => Math.max(latest, loss.end || 0), 0);
    return {
      shards: this.marks.close(),
      ...(end > 0 && { last_loss: { end, ...(this.open && { open: this.open }) } }),
      checks: {
        [UNCONVERTED]: this.recorder.carry(),
        [PACES]: this.stalls.carry(),
        [STOPPED_TABLES]: this.singleTables.carry(),
      },
    };
  }

  /** The time outside a part-day window has incidents of its own. */
  private betweenWindows(): Loss[] {
    const { opening, recording } = this.facts.context;
    if (!opening || !recording.window || dayBefore(this.facts.context)) return [];
    const window = { start: opening.window.end, end: recording.window.start };
    const detail = "nothing was recorded between two days' windows";
    // The recording can have stopped before the earlier window did.
    const last = { start: opening.time, end: opening.window.end };
    const ofLast = last.end - last.start > SEAM ? [lossOf("unknown_opening", last, 0, detail)] : [];
    return [...ofLast, lossOf("unknown_opening", window, 0, detail, { isHidden: true })];
  }

  /** An instrument's whole books or mark prices that stop while the stream goes on. */
  private missedBeats(missed: readonly MissedBeats[], explained: Window[]): Loss[] {
    const { log, due, activity } = this.facts;
    return missed.flatMap(({ instrument, tables, detail, period, ...stop }) => {
      const unexplained = lengthOf(without({ start: stop.start, end: Math.min(stop.end, activity.last) }, explained));
      if (instrument < 0 || unexplained < Math.max(LEAST_SILENCE, MISSED_BEATS * period)) return [];
      const cause = stop.end === due.end && log.span(instrument).end <= stop.start + period ? "ended" : "stopped";
      const more = { instrument, tables, books: "unharmed" as const, isByExchange: true };
      return lossOf(cause, stop, lineAfter(this.facts, stop), detail, more);
    });
  }
}
