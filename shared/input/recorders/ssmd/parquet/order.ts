import { MINUTE } from "../../../../base/time.js";
import type { Cursor } from "./cursor.js";
import type { RowRun } from "./open-run.js";

/** A number this little behind the others is a redelivery. One further back is from a counter that started again. */
const REDELIVERY_REACH = 1000;
/** Receive times this far apart outweigh the numbers, which may be from two lives of the counter. */
const APART = MINUTE;

/** Finds the order in which the rows of several message types were recorded. Each type keeps its own order. */
export class RecordedOrder {
  /** The number that the recording has reached. */
  private reached = Number.NaN;

  /** The cursor whose row is next, among those that have one. */
  next(cursors: readonly Cursor[]): Cursor {
    let first = cursors[0];
    let firstRank = this.rank(first);
    for (let i = 1; i < cursors.length && firstRank > 0; i++) {
      const other = cursors[i];
      const rank = this.rank(other);
      if (rank < firstRank || (rank === firstRank && this.isEarlier(other, first))) {
        first = other;
        firstRank = rank;
      }
    }
    return first;
  }

  /** Notes the real number of the row that was taken. */
  took(seq: number): void {
    if (!(seq < this.reached && seq >= this.reached - REDELIVERY_REACH)) this.reached = seq;
  }

  /** More of the last message comes first, then the next number, then a redelivery, then the rest. */
  private rank({ run, row }: Cursor): number {
    const step = (run as RowRun).recorder_seq[row] - this.reached;
    if (step === 0 || step === 1) return step | 0;
    return step < 0 && step >= -REDELIVERY_REACH ? 2 : 3;
  }

  private isEarlier(a: Cursor, b: Cursor): boolean {
    const ours = a.run as RowRun;
    const theirs = b.run as RowRun;
    const seq = ours.seq[a.row];
    const otherSeq = theirs.seq[b.row];
    if (!ours.isShared || !theirs.isShared || Number.isNaN(seq - otherSeq)) {
      return ours.time[a.row] < theirs.time[b.row];
    }
    const lead = theirs.received[b.row] - ours.received[a.row];
    const restart = this.reached - REDELIVERY_REACH;
    const byTime = Math.abs(lead) > APART || seq === otherSeq || seq < restart !== otherSeq < restart;
    return byTime && lead !== 0 && !Number.isNaN(lead) ? lead > 0 : seq < otherSeq;
  }
}
