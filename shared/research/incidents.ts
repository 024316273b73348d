import { DAY, dayWindow, toDate } from "../base/time.js";
import { loadOvernight } from "../lifecycle/overnight.js";
import { unpack } from "../model/columns/rows.js";
import type { Identity } from "../model/identity.js";
import { identityOf } from "../model/identity.js";
import type { ObjectReader } from "../model/store.js";
import { CANONICAL_TABLES } from "../model/tables.js";
import { overnightName } from "../tables/layout.js";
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

async function toldBy(canonical: ObjectReader, dataset: Identity): Promise<DayIncident[]> {
  const { last, told } = await loadOvernight(canonical, dataset);
  if (told) return told.incidents;
  throw new Error(
    `${canonical.location}/${overnightName(dataset, last)} is damaged: "tickgate verify" says what to do`,
  );
}

/** The day's own, and those of the days on either side that reach into it: a loss at midnight is found after it. */
export async function incidentsOf(day: PublishedDay): Promise<DayIncident[]> {
  const { canonical, feed, stream } = day;
  const { start, end } = dayWindow(day.date);
  const [before, after] = [start - DAY, end].map((time) => identityOf(feed, stream, toDate(time)));
  const [earlier, later] = await Promise.all([findDay(canonical, before), findDay(canonical, after)]);
  const beside = [await storedIn(earlier), await storedIn(later), await toldBy(canonical, after)];
  const reaching = beside.flat().filter(({ ts_start, ts_end }) => ts_start < end && ts_end > start);
  // An overnight incident is also in its day's table, if the revision that found it is published.
  const all = [...(await storedIn(day)), ...(await toldBy(canonical, day)), ...reaching];
  const keyOf = ({ check, instrument, affects, ts_start, ts_end, detail }: DayIncident): string =>
    JSON.stringify([check, instrument, affects, ts_start, ts_end, detail]);
  return [...new Map(all.map((one) => [keyOf(one), one])).values()].sort((a, b) => a.ts_start - b.ts_start);
}
