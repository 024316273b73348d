import { DAY, dayWindow, toDate } from "../base/time.js";
import { loadOvernight } from "../lifecycle/overnight.js";
import { unpack } from "../model/columns/rows.js";
import { identityOf } from "../model/identity.js";
import { CANONICAL_TABLES } from "../model/tables.js";
import { overnightFolder } from "../tables/layout.js";
import type { PublishedDay } from "./days.js";
import { filesOf, findDay, readPublished } from "./days.js";
import { textAt } from "./scan.js";

/** A stretch to avoid. Times are epoch microseconds, and both ends are included. */
export interface DayIncident {
  check: string;
  severity: string;
  /** Null for all, as is `affects`. */
  instrument: string | null;
  affects: string | null;
  ts_start: number;
  ts_end: number;
  detail: string;
}

async function storedIn(day: PublishedDay | undefined): Promise<DayIncident[]> {
  const incidents: DayIncident[] = [];
  for (const file of day ? filesOf(day, "incidents") : []) {
    const { readPart } = await import("../parquet/read/part.js");
    const rows = unpack(CANONICAL_TABLES.incidents, readPart(await readPublished(day as PublishedDay, file)).rows);
    for (let row = 0; row < rows.length; row++) {
      const text = (name: Exclude<keyof DayIncident, `ts_${string}`>) => textAt(rows[name], rows[`${name}_bytes`], row);
      incidents.push({
        ...{ check: text("check") ?? "", severity: text("severity") ?? "" },
        ...{ instrument: text("instrument"), affects: text("affects") },
        ...{ ts_start: rows.ts_start[row], ts_end: rows.ts_end[row], detail: text("detail") ?? "" },
      });
    }
  }
  return incidents;
}

/** The day's own, and those of the days on either side that reach into it: a loss at midnight is found after it. */
export async function incidentsOf(day: PublishedDay): Promise<DayIncident[]> {
  const { canonical, feed, stream } = day;
  const { start, end } = dayWindow(day.date);
  const [before, after] = [start - DAY, end].map((time) => identityOf(feed, stream, toDate(time)));
  const [earlier, later] = await Promise.all([findDay(canonical, before), findDay(canonical, after)]);
  const overnight = later ? [] : (await loadOvernight(canonical, after)).incidents;
  if (!overnight)
    throw new Error(`the last file in ${canonical.location}/${overnightFolder(after)} is damaged: replay ${after.id}`);
  const beside = [await storedIn(earlier), await storedIn(later), overnight];
  const reaching = beside.flat().filter(({ ts_start, ts_end }) => ts_start < end && ts_end > start);
  return [...(await storedIn(day)), ...reaching].sort((a, b) => a.ts_start - b.ts_start);
}
