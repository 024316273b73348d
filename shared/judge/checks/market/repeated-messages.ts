import { FACTOR } from "../../../base/bytes.js";
import { sumOf } from "../../../base/numbers.js";
import { count, counted, percent } from "../../../base/wording.js";
import type { Batch, MarketRows } from "../../../model/batch.js";
import type { Affected } from "../../../model/tables.js";
import { AFFECTED } from "../../../model/tables.js";
import { grade, skip } from "../../../model/verdict.js";
import { forAllInstruments } from "../../incidents/ranges.js";
import { carriedOver } from "../../state/midnight.js";
import { REPEAT_GAIN } from "../../thresholds.js";
import type { Meter, Scan } from "../check.js";
import { alarm, amount, defineCheck, rate } from "../check.js";
import { openClimb, Stretches, whenText } from "../meters/stretches.js";
import { Evidence, spotOf } from "./evidence.js";

/** How many recent messages are remembered. A second connection trails the first by far fewer. */
const RECENT_BITS = 16;

/** Finds stretches in which messages come twice, with the same values and exchange time. */
class Repeats implements Meter {
  readonly tables: Record<Affected, Stretches>;
  /** Each repeated trade, since a few trades among many book updates make no stretch of their own. */
  readonly trades: Evidence;
  private readonly digests = new Int32Array(2 ** RECENT_BITS);
  private readonly times = new Float64Array(2 ** RECENT_BITS);
  private readonly copies = new Int32Array(2 ** RECENT_BITS);

  constructor(scan: Scan, pairs: number) {
    const opening = carriedOver(scan, "repeated_messages", openClimb.array());
    const [trades, quotes, book] = AFFECTED.map(
      (_, at) => new Stretches({ gain: REPEAT_GAIN, credit: 1, limit: (REPEAT_GAIN - 1) * pairs }, opening?.[at]),
    );
    this.tables = { trades, quotes, book };
    this.trades = new Evidence(scan);
  }

  carry(): unknown {
    return AFFECTED.map((table) => this.tables[table].left);
  }

  add(batch: Batch): void {
    for (const table of AFFECTED) this.addRows(batch, batch[table], this.tables[table]);
  }

  private addRows(batch: Batch, rows: MarketRows, stretches: Stretches): void {
    const { length, line, ts_event, is_snapshot } = rows;
    const { digests, times, copies } = this;
    const { digest } = batch.lines;
    for (let row = 0, last = -1; row < length; row++) {
      const time = ts_event[row];
      if (line[row] === last || is_snapshot[row] === 1 || Number.isNaN(time)) continue;
      last = line[row];
      stretches.see(time);
      const slot = Math.imul(digest[last], FACTOR) >>> (32 - RECENT_BITS);
      if (digests[slot] !== digest[last] || times[slot] !== time) {
        digests[slot] = digest[last];
        times[slot] = time;
        copies[slot] = 0;
        stretches.addSound(time);
        continue;
      }
      // One order can make many equal fills, and they are one piece of evidence.
      if (copies[slot]++ === 0) stretches.addWrong(batch, last, time);
      if (rows === batch.trades) this.trades.incident(spotOf(batch, rows, row), time, () => "this trade came twice");
    }
  }
}

const NOUNS: Record<Affected, string> = { trades: "trade", quotes: "quote", book: "book" };

export const repeatedMessages = defineCheck({
  name: "repeated_messages",
  title: "Everything recorded twice",
  level: "market",
  about:
    "Stretches in which messages come twice with the same values and exchange time, and no id or number tells the copy from the first.",
  rule: "A single repeat can be real, so only stretches in which over a quarter of a table's messages are repeats count. Quotes are judged only where there are no trades or book updates, since a venue can state one twice.",
  remedy:
    "Two connections wrote to one stream, so volumes are doubled. Record each connection as a stream of its own, and make one the other's standby.",
  limits: {
    pairs: alarm(amount(20, "Warn at this many messages in a row that each come twice")),
    fail: rate(0.01, "Fail at this share of a table's messages"),
  },
  measure: (scan, limits) => new Repeats(scan, limits.pairs),
  judge(_scan, limits, { tables, trades }) {
    const hasOthers = tables.trades.judged + tables.book.judged > 0;
    const judged = AFFECTED.filter((table) => tables[table].judged > 0 && !(hasOthers && table === "quotes"));
    if (judged.length === 0) return skip("no live row has an exchange time");
    const found = judged.flatMap((table) => tables[table].finish().map((stretch) => ({ ...stretch, table })));
    const shareOf = (table: Affected): number =>
      sumOf(found.map((stretch) => (stretch.table === table ? stretch.wrong : 0))) / tables[table].judged;
    const share = Math.max(...judged.map(shareOf));
    const describe = (stretch: (typeof found)[number]): string =>
      `${counted(stretch.wrong, `${NOUNS[stretch.table]} message`)} came twice${whenText(stretch)}`;
    const bounds = `warn limit ${count(limits.pairs)} in a row, fail limit ${percent(limits.fail)}`;
    const metrics = { rate: share, stretches: found.length };
    if (found.length === 0)
      return { status: "pass", detail: `in no stretch do messages come twice (${bounds})`, metrics };
    return {
      status: grade(share >= limits.fail, true),
      detail: `${describe(found[0])} (${percent(share)} of a table's messages; ${bounds})`,
      metrics,
      samples: found.map((stretch) => ({ ...stretch.place, detail: describe(stretch) })),
      incidents: [
        ...found.map((stretch) => forAllInstruments(stretch, describe(stretch), stretch.table)),
        ...trades.incidents(),
      ],
    };
  },
});
