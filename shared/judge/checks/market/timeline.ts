import { grown } from "../../../base/bytes.js";
import type { Batch } from "../../../model/batch.js";
import type { Tops } from "../../book/tops.js";
import { OffBook } from "../../facts/off-book.js";
import type { Meter, Scan } from "../check.js";

/** What an entry is: a quote that the venue stated, the top of a rebuilt book, or a live trade on the book. */
export const [STATED, REBUILT, TRADE] = [0, 1, 2];

const NO_LINE = 2 ** 30;

/** A batch's quotes, tops and trades, merged in the order of their lines. Replayed and off-book trades are left out. */
export class Timeline implements Meter {
  length = 0;
  kind = new Uint8Array(0);
  /** The row in its table. For a top, that is the book row that made it. */
  row = new Int32Array(0);
  instrument = new Int32Array(0);
  /** Receive time, or else exchange time, or else that of the line before. */
  time = new Float64Array(0);
  /** Not set for a trade. */
  bid = new Float64Array(0);
  ask = new Float64Array(0);
  /** The time of the last entry so far. */
  clock = 0;
  private readonly offBook: OffBook;

  constructor(private readonly scan: Scan) {
    this.offBook = new OffBook(scan);
  }

  add({ quotes, trades, book, lines: { ts_recv } }: Batch): void {
    const { tops } = this.scan.books;
    const { times } = this.scan.facts.clock;
    const most = quotes.length + tops.length + trades.length;
    this.kind = grown(this.kind, most);
    for (const name of ["row", "instrument"] as const) this[name] = grown(this[name], most);
    for (const name of ["time", "bid", "ask"] as const) this[name] = grown(this[name], most);
    const { kind, row, instrument, time, bid, ask } = this;
    let [length, clock] = [0, this.clock];
    for (let quote = 0, top = 0, trade = 0; quote + top + trade < most; ) {
      const nextQuote = quote < quotes.length ? quotes.line[quote] : NO_LINE;
      const nextTop = top < tops.length ? book.line[tops.row[top]] : NO_LINE;
      const line = Math.min(nextQuote, nextTop, trade < trades.length ? trades.line[trade] : NO_LINE);
      let own: number;
      if (line === nextTop) {
        const at = tops.row[top];
        kind[length] = REBUILT;
        row[length] = at;
        instrument[length] = book.instrument[at];
        own = book.time[at];
        bid[length] = tops.bid[top];
        ask[length] = tops.ask[top++];
      } else if (line === nextQuote) {
        const at = quote++;
        // A mark price has neither side, and leaves the quote as it was.
        if (quotes.mark_price[at] > 0 && Number.isNaN(quotes.bid_price[at]) && Number.isNaN(quotes.ask_price[at]))
          continue;
        kind[length] = STATED;
        row[length] = at;
        instrument[length] = quotes.instrument[at];
        own = quotes.time[at];
        bid[length] = quotes.bid_price[at];
        ask[length] = quotes.ask_price[at];
      } else {
        const at = trade++;
        if (trades.is_snapshot[at] === 1 || trades.is_paged[at] === 1 || this.offBook.has(trades.trade_type[at]))
          continue;
        kind[length] = TRADE;
        row[length] = at;
        instrument[length] = trades.instrument[at];
        own = trades.time[at];
      }
      clock = ts_recv[line] || own || times[line] || clock;
      time[length++] = clock;
    }
    this.length = length;
    this.clock = clock;
  }
}

export const timeline = (scan: Scan): Timeline => new Timeline(scan);

/** For a user's check: the changes of best bid and ask that each batch made in the rebuilt books. */
export const replayedBooks = ({ books: { tops } }: Scan): Meter & { tops: Tops } => ({ tops, add: () => {} });
