import type { Window } from "../../base/time.js";
import { IMPORTED_ENDING, recordedOrder, unzippedName, withoutNumbers } from "../../input/listing/files.js";
import type { Facts } from "../facts/facts.js";
import { SEAM } from "../state/midnight.js";
import { LONGEST_LAG } from "../thresholds.js";
import type { Loss } from "./loss.js";
import { lossOf } from "./loss.js";

type Timed = Window & { name: string };

const patternOf = (name: string): string => withoutNumbers(unzippedName(name.replace(IMPORTED_ENDING, "")));

/**
 * Where a file with no known time can lie. Files that are named alike may count up, or down as logrotate's do, and then its
 * name points to one gap between them. Otherwise it can lie in any gap, or anywhere if they lie side by side.
 */
function placesOf(name: string, timed: readonly Timed[], window: Window): Window[] {
  const alike = timed.filter((file) => patternOf(file.name) === patternOf(name));
  const run = (alike.length > 0 ? alike : timed).toSorted((a, b) => a.start - b.start);
  if (run.some(({ start }, at) => start < run[at - 1]?.end - LONGEST_LAG)) return [window];
  const gap = (at: number): Window => {
    const start = run[at - 1]?.end ?? window.start;
    return { start, end: Math.max(start, run[at]?.start ?? window.end) };
  };
  const ways = [1, -1].filter((way) =>
    run.slice(1).every((file, at) => way * recordedOrder(run[at].name, file.name) < 0),
  );
  if (alike.length === 0 || ways.length === 0) return Array.from({ length: run.length + 1 }, (_, at) => gap(at));
  return ways.map((way) => gap(run.filter((file) => way * recordedOrder(file.name, name) < 0).length));
}

/** The losses of files that are cut, absent or short of lines. `torn` are the files with a line that could not be read. */
export function fileLosses({ context, clock, window }: Facts, torn: ReadonlySet<number>): Loss[] {
  const { files, absent, archive } = context.recording;
  if (!(window.end > 0)) return [];
  const timed = files.map((file, index) => ({ ...file, ...clock.files[index] })).filter(({ start }) => start > 0);
  const after = (name: string): Window[] => {
    const own = timed.find((file) => file.name === name);
    if (!own) return placesOf(name, timed, window);
    const next = timed.find((file) => recordedOrder(file.name, name) > 0 && file.start >= own.end - LONGEST_LAG);
    return [{ start: own.end, end: Math.max(own.end, next?.start ?? window.end) }];
  };
  const losses = (name: string, cause: Loss["cause"], why: string, places = after(name)): Loss[] =>
    places.map(({ start, end }) => {
      // Where nothing came before, the lost lines can bear stamps from just before the window.
      const from = start === window.start && !context.opening ? start - SEAM : start;
      return lossOf(cause, { start: from, end }, clock.lineAt(end), `${name} ${why}`, { check: "file_integrity" });
    });
  const promised = new Map(archive?.files.map(({ name, records }) => [name, records ?? 0]));
  // Recorder numbers show exactly where lines are missing, except at the end of the last file. So check only that file.
  const short = (clock.hasRecorderNumbers ? timed.slice(-1) : timed).filter(
    ({ name, records, damage }) => !damage && records < (promised.get(name) ?? 0),
  );
  const whole = ({ name, start }: Timed): Window[] =>
    after(name).map(({ end }) => ({ start: timed.findLast((file) => file.end <= start)?.end ?? window.start, end }));
  return [
    ...files
      .filter(({ damage }, index) => damage || (torn.has(index) && !(clock.files[index].start > 0)))
      .flatMap(({ name }) => losses(name, "damage", "could not be read to its end")),
    ...absent.flatMap((name) => losses(name, "missing_file", "is absent")),
    ...short.flatMap((file) =>
      losses(
        file.name,
        "missing_file",
        "lacks lines that its manifest counts",
        clock.hasRecorderNumbers ? undefined : whole(file),
      ),
    ),
  ];
}
