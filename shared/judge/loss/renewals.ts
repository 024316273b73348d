import { firstIndex } from "../../base/numbers.js";
import type { Window } from "../../base/time.js";
import { SECOND } from "../../base/time.js";
import type { Batch } from "../../model/batch.js";
import type { Facts } from "../facts/facts.js";
import { ONE_EVENT, RESUBSCRIBING, SEVERAL } from "../thresholds.js";
import type { Traces } from "./loss.js";
import { MOST_LOSSES } from "./loss.js";

/** A snapshot of a book that was already known. It spans from the book's last update to the snapshot. */
export interface Renewal extends Window {
  id: number;
  /** The snapshot's `source_line`, and the time of the line before it. */
  line: number;
  lastLine: number;
  /** The snapshot may have been caused by a trade. Polymarket sends one after each fill, in a line of its own. */
  mayBeFill: boolean;
  /** The snapshot came from REST, and not over the socket. */
  isFetched: boolean;
}

/** Snapshots of different books that came together. It spans from those books' last update to the first snapshot. */
export interface Burst extends Window {
  books: Renewal[];
}

/** Whether a line's book rows are all of one market, as when a fill sends the books of both outcomes together. */
function isOfOneMarket({ length, line, market }: Batch["book"], at: number): boolean {
  const [from, to] = [at, at + 1].map((first) => firstIndex(length, (row) => line[row] >= first));
  return market[from] >= 0 && market[from] === market[to - 1];
}

/** Gathers the snapshots that show a book to have been subscribed to anew. */
export class Renewals {
  /** Long silences of a known book, after which a snapshot had orders that no update had announced. */
  readonly unannounced: (Window & { id: number })[] = [];
  /** When each book's first snapshot came. Its own time can be that of a change long before. */
  readonly firstCame: number[] = [];
  private readonly list: Renewal[] = [];
  private readonly fillsSendSnapshots: boolean;
  /** For each line of the current batch: whether the stream had paused just before it. */
  private afterPause = new Uint8Array(0);
  private resumed = Number.NaN;
  /** The markets and seconds of the trades in those lines. */
  private readonly trades = new Set<number>();

  constructor(
    private readonly facts: Facts,
    private readonly traces: Traces,
  ) {
    this.fillsSendSnapshots = facts.context.venue.traits.book?.fillGrace !== undefined;
  }

  /** Call it before the batch's books are rebuilt. */
  add({ lines, trades }: Batch): void {
    if (!this.fillsSendSnapshots) return;
    const { times, moves, before } = this.facts.clock;
    const afterPause = new Uint8Array(lines.length);
    let { resumed } = this;
    for (let line = 0, last = before; line < lines.length; last = times[line++]) {
      if (times[line] - last >= ONE_EVENT) resumed = times[line];
      if (times[line] - resumed <= 2 * ONE_EVENT) afterPause[line] = 1;
    }
    // A line with no time may have come with the next, as an array does that a script could not stamp.
    for (let line = lines.length - 2; line >= 0; line--)
      if (moves[line] === 0) afterPause[line] |= afterPause[line + 1];
    Object.assign(this, { afterPause, resumed });
    for (let row = 0; row < trades.length; row++) {
      if (afterPause[trades.line[row]] === 1)
        this.trades.add(this.keyOf(trades.instrument[row], times[trades.line[row]]));
    }
  }

  /** Takes a snapshot that does not go on from its book's numbers. Returns whether it may be a renewal. */
  snapshot(
    { lines, book, firstLine }: Batch,
    line: number,
    id: number,
    lastUpdate: number,
    isFetched: boolean,
  ): boolean {
    const mayBeFill =
      this.fillsSendSnapshots &&
      (lines.elements[line] <= 1 || (lines.elements[line] === 2 && isOfOneMarket(book, line)));
    const end = this.facts.clock.timeFrom(line);
    if (mayBeFill && (this.afterPause[line] === 0 || this.list.length >= MOST_LOSSES)) return false;
    const lastLine = this.facts.clock.timeBefore(line);
    if (end > 0) this.list.push({ id, start: lastUpdate, end, line: firstLine + line, lastLine, mayBeFill, isFetched });
    if (!mayBeFill) this.traces.seams.push(line);
    return true;
  }

  /** In order of line. */
  bursts(): Burst[] {
    const bursts: Burst[] = [];
    const seen = new Set<number>();
    const hasTrade = ({ id, end }: Renewal): boolean =>
      [-1, 0, 1].some((step) => this.trades.has(this.keyOf(id, end + step * SECOND)));
    for (const renewal of this.list.filter((one) => !(one.mayBeFill && hasTrade(one)))) {
      const burst = bursts.at(-1);
      const apart = Math.abs(renewal.end - (burst?.books.at(-1)?.end ?? 0));
      if (burst && apart <= (renewal.mayBeFill ? ONE_EVENT : RESUBSCRIBING) && !seen.has(renewal.id)) {
        burst.books.push(renewal);
        // They shared a connection, which was up until the last update of any of them.
        if (renewal.start <= burst.end && !(burst.start >= renewal.start)) burst.start = renewal.start;
      } else {
        bursts.push({ start: renewal.start, end: renewal.end, books: [renewal] });
        seen.clear();
      }
      seen.add(renewal.id);
    }
    // Where no trades are recorded, the two books of one fill have none to be matched with.
    const least = this.facts.context.ledger.rows.trades > 0 ? 1 : SEVERAL;
    return bursts.filter(({ books }) => books.length >= least || books.some(({ mayBeFill }) => !mayBeFill));
  }

  private keyOf(id: number, time: number): number {
    const market = this.facts.log.markets[id];
    return (market < 0 ? id : market) * 2 ** 31 + Math.floor(time / SECOND);
  }
}
