import { groupBy } from "../../base/groups.js";
import { firstIndex } from "../../base/numbers.js";
import type { Window } from "../../base/time.js";
import { overlapping } from "../../base/windows.js";
import { clipped, count } from "../../base/wording.js";
import type { Names } from "../../model/columns/names.js";
import type { Facts } from "../facts/facts.js";
import type { Scope } from "../ledger/exchange-sequences.js";
import { CLOCK_SLACK, PACE_WINDOW, SEVERAL, TELLING, UNLIKELY, USUAL_GAPS } from "../thresholds.js";
import type { Loss } from "./loss.js";
import { BOOK, lossOf } from "./loss.js";
import type { Gap, SequenceGaps, Step } from "./sequence-gaps.js";
import { describeSilence, lineAfter, type Silence } from "./silences.js";

/** The losses that were found without the exchange's numbers. One of them can explain a gap in numbers or in volume. */
export class KnownLosses {
  private readonly lists = new Map<number, { losses: Loss[]; latestEnd: number[] }>();

  constructor(losses: readonly Loss[]) {
    for (const loss of losses.toSorted((a, b) => a.start - b.start)) {
      const list = this.lists.get(loss.instrument) ?? { losses: [], latestEnd: [] };
      this.lists.set(loss.instrument, list);
      list.losses.push(loss);
      list.latestEnd.push(Math.max(loss.end, list.latestEnd.at(-1) ?? 0));
    }
  }

  /**
   * The first loss inside the window that could have taken messages of these tables, this instrument and this shard.
   */
  firstIn({ start, end }: Window, tables: number, instrument: number, shard = -1): Loss | undefined {
    for (const { losses, latestEnd } of [-1, instrument].flatMap((id) => this.lists.get(id) ?? [])) {
      for (let at = firstIndex(losses.length, (index) => latestEnd[index] >= start); losses[at]?.start <= end; at++) {
        const loss = losses[at];
        const isOwn = (tables === 0 || loss.tables & tables) && (loss.shard < 0 || shard < 0 || loss.shard === shard);
        // A loss that only touches the window, at a message that came, lies outside it.
        const isInside = (loss.end > start && loss.start < end) || (loss.start >= start && loss.end <= end);
        if (isOwn && isInside) return loss;
      }
    }
    return undefined;
  }
}

function labelOf(names: Names, { instrument, shard, channel }: Scope): string {
  if (instrument >= 0) return clipped(names.text(instrument));
  return `${shard >= 0 ? `shard ${shard}, ` : ""}${channel < 0 ? "the connection" : `subscription ${channel}`}`;
}

export const describeGap = (names: Names, { run, from, missing }: Gap): string =>
  `${labelOf(names, run.scope)}: ${missing > 0 ? `${count(missing)} missing after ${from - 1}` : "the numbers start again"}`;

/** The frames of a control type that the recorder's Parquet leaves out, each of which left a gap of one number. */
export const unconvertedFrames = ({ source, venue }: Facts["context"]): number =>
  source.omitted(venue.traits.unarchivedType ?? "") ?? 0;

/** Marks the gaps that a known loss explains, and makes losses of the rest. `unusual` has long pauses that none explains. */
export function gapLosses(
  facts: Facts,
  sequences: SequenceGaps,
  gaps: Gap[],
  known: KnownLosses,
  unusual: Silence[],
): Loss[] {
  const { names } = facts.context;
  const causeOf = (step: Step): (Window & Partial<Loss>) | undefined => {
    const { tables, instrument, shard, opened } = step.run.scope;
    const isOvernight = opened && step.start === opened.time && opened.doubted > 0;
    return isOvernight
      ? { start: facts.window.start, end: facts.window.start }
      : known.firstIn(step, tables, instrument, shard);
  };
  for (const gap of gaps) gap.isExplained = causeOf(gap) !== undefined;
  const counted = gaps.filter(({ run }) => !(sequences.isMixed && run.lacksShard));
  const unexplained = counted.filter(({ isExplained, missing }) => !isExplained && missing > 0);
  const areFrames = unexplained.reduce((sum, { missing }) => sum + missing, 0) <= unconvertedFrames(facts.context);
  const leaking = areFrames ? 0 : unexplained.reduce((tables, { run }) => tables | run.scope.tables, 0);

  /**
   * The known loss in which a gap's messages went missing. Undefined if the table also has unexplained gaps, if too
   * many trades are missing, or if the scope was silent for far longer: they could then be missing from anywhere in the gap.
   */
  const placeOf = (step: Step & Partial<Gap>): Window | undefined => {
    const { scope, first, messages, countsTrades } = step.run;
    const cause = scope.tables & leaking ? undefined : causeOf(step);
    if (!cause) return undefined;
    const [lost, meanGap] = [cause.end - cause.start, (scope.time - first) / messages];
    if (countsTrades && (step.missing ?? 0) > SEVERAL + (USUAL_GAPS * lost) / meanGap) return undefined;
    const rest = step.end - step.start - lost;
    const isOverdue = rest > UNLIKELY * meanGap && rest > UNLIKELY * facts.pauses.ofPart(step, meanGap).usual;
    return isOverdue ? undefined : cause;
  };
  const loss = (window: Window, { run: { scope }, line }: Step, detail: string, more: Partial<Loss>): Loss => {
    const { instrument, shard, id, tables } = scope;
    return lossOf("sequence_gap", window, line, detail, { instrument, shard, sequence: id, tables, ...more });
  };
  const lost = counted.filter((gap) => !placeOf(gap) && !(areFrames && gap.missing > 0 && !gap.isExplained));
  return [
    ...lost.map((gap) => {
      // A subscription's numbers start again after any drop, however short.
      const shown = gap.missing === 0 && gap.run.scope.instrument < 0 ? "reconnect" : "sequence_gap";
      return loss(gap, gap, describeGap(names, gap), { books: "unharmed", cause: causeOf(gap)?.cause ?? shown });
    }),
    ...sequences.jumps.flatMap((step) => {
      const cause = step.skips && !placeOf(step) ? causeOf(step)?.cause : undefined;
      const detail = `${labelOf(names, step.run.scope)}: updates are missing before a snapshot, and had long been overdue`;
      return cause ? loss(step, step, detail, { books: "unharmed", cause }) : [];
    }),
    ...pausesInGaps(facts, areFrames ? counted.filter(({ isExplained }) => isExplained) : counted, unusual),
    ...lastMessages(facts, sequences, areFrames ? [] : unexplained).map((step) => {
      const detail = `${labelOf(names, step.run.scope)}: many messages were being lost, and no later number has come`;
      return loss(step, step, detail, { books: "unharmed" });
    }),
    ...sequences.breaks.map((step) => {
      const more = { tables: BOOK, books: "broken" as const, isHidden: true };
      const window = placeOf(step) ?? { start: step.start, end: Number.NaN };
      return loss(window, step, "the exchange's numbers have a gap, or start again", more);
    }),
  ];
}

/** An unusual pause of the whole stream is a loss if numbers are missing across it, though chance could explain its length. */
function pausesInGaps(facts: Facts, gaps: readonly Gap[], unusual: Silence[]): Loss[] {
  const inner = ({ start, end }: Window): Window => ({ start: start + CLOCK_SLACK, end: end - CLOCK_SLACK });
  const spanned = new Set(gaps.flatMap((gap) => (gap.missing > 0 ? overlapping(inner(gap), unusual) : [])));
  const more = { books: "doubted" as const, isByExchange: true, isOrdinary: true };
  return [...spanned].map((pause) => lossOf("silence", pause, lineAfter(facts, pause), describeSilence(pause), more));
}

/**
 * Messages lost after a scope's last one leave no gap. If a table had many gaps late in the day, assume that some were.
 */
function lastMessages({ context }: Facts, { runs }: SequenceGaps, gaps: readonly Gap[]): Step[] {
  const end = context.recording.window?.end ?? Number.NaN;
  const late = groupBy(
    gaps.filter((one) => one.end > end - SEVERAL * PACE_WINDOW),
    ({ run }) => run.scope.tables,
  );
  return runs.flatMap((run) => {
    const same = (run && late.get(run.scope.tables)) ?? [];
    if (!run || same.length < TELLING || !(run.scope.time < end)) return [];
    const start = Math.max(run.scope.time, same[0].start || same[0].end);
    return { run, start, end: end - 1, line: Number.POSITIVE_INFINITY };
  });
}
