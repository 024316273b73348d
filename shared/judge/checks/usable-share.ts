import { DAY, MINUTE } from "../../base/time.js";
import { union } from "../../base/windows.js";
import { counted, shareText } from "../../base/wording.js";
import type { Incident } from "../../model/result.js";
import type { Affected } from "../../model/tables.js";
import { AFFECTED } from "../../model/tables.js";
import { mayBeSnapshot } from "../../model/venue.js";
import { grade, limitsText, skip } from "../../model/verdict.js";
import { isBeyondChance, isUnlikely } from "../facts/pauses.js";
import { Usable } from "../incidents/usable.js";
import type { Scan } from "./check.js";
import { defineCheck, rate } from "./check.js";
import { NO_TIMES } from "./structure/slots.js";

const isUnknownBook = ({ cause, check }: Incident): boolean =>
  cause === "unknown_opening" && check === "book_integrity";

/** The unknown books that no recorder could have known. */
function excusedBooks({ facts: { log }, books, names, recording, venue }: Scan): Set<string | null> {
  const isKnown = (id: number): boolean => books.each.knownSince[id] < Number.POSITIVE_INFINITY;
  const sendsSnapshots = venue.messages.some(
    (message) => message.table === "book" && (message.map || mayBeSnapshot(message)),
  );
  // A subscriber to one outcome of a market is sent the other's updates too, but never its book.
  const markets = new Set(log.named.filter((id) => log.markets[id] >= 0 && isKnown(id)).map((id) => log.markets[id]));
  const isExcused = (id: number): boolean =>
    !recording.window || !sendsSnapshots || (!isKnown(id) && markets.has(log.markets[id]));
  return new Set(books.late.filter(isExcused).map((id) => names.text(id)));
}

/** The reconnect of one instrument or one table begins at its last message. For a thin one, that is mostly a lull. */
function isLull({ facts, names }: Scan, { cause, check, instrument, affects, ts_start, ts_end }: Incident): boolean {
  if (cause !== "reconnect" || check !== "usable_share") return false;
  const window = { start: ts_start, end: ts_end };
  if (instrument === null) return affects !== null && !isBeyondChance(facts.pausesOf(affects).at(window));
  const id = names.idOf(instrument);
  const { start, end } = facts.log.span(id);
  // Rows come in bursts, so the empty minutes between them say more of a thin instrument.
  const meanGap = Math.max((end - start) / facts.log.rows(id), facts.lives.lifeOf(id).meanGap - MINUTE);
  return !isUnlikely(facts.pauses.ofPart(window, meanGap));
}

export const usableShare = defineCheck({
  name: "usable_share",
  title: "Usable share",
  level: "market",
  about:
    "For each table, the share of the market's events that lie outside incidents. Each instrument counts over its own life.",
  rule: "Any table can warn, and trades and quotes can fail. Quiet hours do not count, and nor does a loss that is about as long as the stream pauses anyway.",
  remedy:
    "The recorder was down or cut off: the day's losses say when. If only books are short, they lacked a snapshot. Record the day before too, and have the recorder subscribe again after a gap.",
  limits: {
    warn: rate(0.99, "Warn below this share of any table"),
    fail: rate(0.5, "Fail below this share of trades or quotes"),
  },
  sumsUp: true,
  judge(scan, limits) {
    const { facts, incidents, recording } = scan;
    const shares = new Usable(facts, incidents).shares();
    const tables = AFFECTED.filter((table) => shares[table] !== undefined);
    if (tables.length === 0) return skip(NO_TIMES);
    const excused = excusedBooks(scan);
    const counts = (one: Incident): boolean => !(isUnknownBook(one) ? excused.has(one.instrument) : isLull(scan, one));
    const isShort = tables.some((table) => (shares[table] as number) < Math.max(limits.warn, limits.fail));
    const judged = isShort
      ? new Usable(facts, incidents.filter(counts), union([...facts.quiet, ...scan.ordinary])).shares()
      : shares;
    // A loose capture can be too short for a share to mean much, so a minute of it is forgiven.
    // Whatever is shorter than a day must also be a minute past the limit to fail.
    const length = facts.window.end - facts.window.start;
    const forgiven = recording.window ? 1 : 1 - MINUTE / length;
    const fail = length < DAY ? limits.fail - MINUTE / length : limits.fail;
    const isBelow = (limit: number, names: readonly Affected[]): boolean =>
      names.some((table) => Math.max(judged[table] ?? 1, shares[table] ?? 1) < Math.min(limit, forgiven));
    const said = tables.map((table) => `${shareText(shares[table] as number)} of ${table}`).join(", ");
    const unknown = incidents.filter(isUnknownBook).length;
    const opened = recording.window ? `; ${scan.whyNoOpening ?? "the day before did not know them"}` : "";
    const books = unknown > 0 ? `; ${counted(unknown, "book is", "books are")} unknown until a snapshot${opened}` : "";
    return {
      status: grade(isBelow(fail, ["trades", "quotes"]), isBelow(limits.warn, AFFECTED)),
      detail: `outside incidents lie ${said} (${limitsText(limits.warn, limits.fail)})${books}`,
      metrics: { share: Math.min(...Object.values(shares)), ...shares, unknown_books: unknown },
    };
  },
});
