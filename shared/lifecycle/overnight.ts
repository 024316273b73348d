import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { dayWindow, MINUTE } from "../base/time.js";
import type { Identity } from "../model/identity.js";
import { findStored } from "../model/objects.js";
import type { Report } from "../model/report.js";
import { type Incident, incident } from "../model/result.js";
import type { ObjectReader } from "../model/store.js";
import { overnightFolder } from "../tables/layout.js";
import type { DatasetState } from "./state.js";

/**
 * A loss just before midnight shows only in the next day, and may well be what holds that day. So the incidents that
 * span a day's first midnight are kept in canonical storage whatever its outcome, for readers of the day before. The
 * files are numbered, and the last one stands.
 */

const OVERNIGHT_FORMAT = 1;

const overnightFile = z.object({ format: z.literal(OVERNIGHT_FORMAT), incidents: z.array(incident) });

/** On one line, which is the only JSON that BigQuery reads. */
export const overnightBytes = (incidents: Incident[]): Buffer =>
  Buffer.from(`${JSON.stringify({ format: OVERNIGHT_FORMAT, incidents })}\n`);

export async function loadOvernight(canonical: ObjectReader, dataset: Identity) {
  const folder = overnightFolder(dataset);
  const last = Math.max(
    0,
    ...(await canonical.list(folder)).map(({ name }) => Number(/\/(\d+)\.json$/.exec(name)?.[1] ?? 0)),
  );
  const incidents = last > 0 ? (await findStored(canonical, `${folder}/${last}.json`, overnightFile))?.incidents : [];
  return { incidents, nextName: `${folder}/${last + 1}.json` };
}

/** Whether promote must write them for a day that is held. While an earlier revision is published, its own stand. */
export const owesOvernight = async (canonical: ObjectReader, state: DatasetState, report: Report): Promise<boolean> =>
  state.published_revision === null && (await newOvernight(canonical, state, report)) !== undefined;

/** The file that has to be written for this report, if any. */
export async function newOvernight(
  canonical: ObjectReader,
  dataset: Identity,
  report: Report,
): Promise<{ name: string; incidents: Incident[] } | undefined> {
  const { start } = dayWindow(dataset.date);
  // With no receive times, a day's first line can be stamped a little before midnight.
  const incidents = report.incidents.filter(({ ts_start, ts_end }) => ts_start < start && ts_end > start - MINUTE);
  const stored = await loadOvernight(canonical, dataset);
  return isDeepStrictEqual(incidents, stored.incidents) ? undefined : { name: stored.nextName, incidents };
}
