import { MINUTE } from "../../base/time.js";
import { counted, percent } from "../../base/wording.js";
import type { Affected } from "../../model/tables.js";
import { AFFECTED } from "../../model/tables.js";
import { grade, limitsText, skip } from "../../model/verdict.js";
import { chainedDay, sendsSnapshots } from "../chain/day.js";
import { defineCheck, rate } from "./check.js";
import { UNKNOWN_BOOK } from "./market/replayed-books.js";
import { NO_TIMES } from "./meters/slots.js";

export const usableShare = defineCheck({
  name: "usable_share",
  title: "Usable share",
  level: "market",
  about:
    "For each table, the share of the window that lies outside incidents, with instruments weighted by their rows. Its own incidents are reconnects, and the part of a date outside a part-day window.",
  rule: "Any table can warn, and trades and quotes can fail. Quiet hours do not count. Books that are merely unknown draw no warning in loose captures, nor on a venue that has no snapshots. Nor does less than a minute of a loose capture, which can be too short for a share to mean much. A book that is untrusted only after its instrument's last row does not count.",
  remedy:
    "The incidents say what was lost. A book is unknown until its first snapshot and untrusted after a loss until its next, so record the day before too, and have the recorder subscribe again after a gap.",
  limits: {
    warn: rate(0.99, "Warn below this share of any table"),
    fail: rate(0.5, "Fail below this share of trades or quotes"),
  },
  sumsUp: true,
  judge(scan, limits) {
    const day = scan.shared(chainedDay);
    const shares = day.usable(scan.incidents).shares();
    const isExcused = !scan.recording.window || !sendsSnapshots(scan.venue);
    const judged = isExcused
      ? day.usable(scan.incidents.filter(({ detail }) => detail !== UNKNOWN_BOOK)).shares()
      : shares;
    const tables = AFFECTED.filter((table) => shares[table] !== undefined);
    if (tables.length === 0) return skip(NO_TIMES);
    const forgiven = scan.recording.window ? 1 : 1 - MINUTE / (day.window.end - day.window.start);
    const below = (limit: number, ...names: Affected[]): boolean =>
      names.some((table) => (judged[table] ?? 1) < Math.min(limit, forgiven));
    const said = tables.map((table) => `${percent(shares[table] as number)} of ${table}`).join(", ");
    const unknown = day.books.unknown.length;
    const opened = scan.recording.window ? `; ${scan.whyNoOpening ?? "the day before did not know them"}` : "";
    const books = unknown > 0 ? `; ${counted(unknown, "book is", "books are")} unknown until a snapshot${opened}` : "";
    return {
      status: grade(below(limits.fail, "trades", "quotes"), below(limits.warn, ...AFFECTED)),
      detail: `outside incidents lie ${said} (${limitsText(limits.warn, limits.fail)})${books}`,
      metrics: { share: Math.min(...Object.values(shares)), ...shares, unknown_books: unknown },
    };
  },
});
