import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PublishedDay } from "../days.js";
import type { DayIncident } from "../incidents.js";
import { csvText } from "./csv.js";
import type { OutputFolder } from "./folder.js";

export const INCIDENTS_NAME = "incidents.csv";
const HEADER = "dataset,instrument,affects,ts_start,ts_end,check,severity,detail";

/** Brings one day's lines of the folder's list of incidents up to date. Those of other days stay. */
export async function writeIncidents(
  folder: OutputFolder,
  scratch: string,
  day: PublishedDay,
  incidents: readonly DayIncident[],
): Promise<number> {
  const [start, exported] = [`${csvText(day.id)},`, folder.instrumentsOf(day.id)];
  const before = (await folder.requireOurs(INCIDENTS_NAME))
    ? readFileSync(join(folder.path, INCIDENTS_NAME), "utf8")
    : "";
  const others = before
    .split("\n")
    .slice(1, -1)
    .filter((line) => !line.startsWith(start));
  const own = incidents
    .filter(({ instrument }) => instrument === null || exported.has(instrument))
    .map(({ instrument, affects, ts_start, ts_end, check, severity, detail }) => {
      const cells = [instrument, affects, ts_start, ts_end, check, severity, detail];
      return start + cells.map((cell) => (typeof cell === "number" ? cell : csvText(cell ?? ""))).join(",");
    });
  const path = join(scratch, INCIDENTS_NAME);
  writeFileSync(path, `${[HEADER, ...others, ...own].join("\n")}\n`);
  await folder.place([{ path, name: INCIDENTS_NAME, rows: others.length + own.length }]);
  return own.length;
}
