import { toDate, type Window } from "../../base/time.js";
import { IMPORTED_ENDING, recordedOrder, unzippedName, withoutNumbers } from "../../input/listing/files.js";
import type { Facts } from "../facts/facts.js";
import { mayBeLull } from "../facts/pauses.js";
import { SEAM } from "../state/midnight.js";
import { LONGEST_LAG } from "../thresholds.js";
import type { Loss } from "./loss.js";
import { lossOf } from "./loss.js";

type Timed = Window & { name: string };

const patternOf = (name: string): string => withoutNumbers(unzippedName(name.replace(IMPORTED_ENDING, "")));

const inTurn = (files: readonly Timed[]): boolean =>
  files.every(({ start }, at) => !(start < files[at - 1]?.end - LONGEST_LAG));

/** The files that are named like this one. Where they lie side by side, a leading number can tell their series apart. */
function seriesOf(name: string, timed: readonly Timed[]): Timed[] {
  const numbers = (text: string): string[] => text.replace(IMPORTED_ENDING, "").match(/\d+/g) ?? [];
  let alike = timed.filter((file) => patternOf(file.name) === patternOf(name));
  for (const [at, number] of numbers(name).entries()) {
    const same = alike.filter((file) => numbers(file.name)[at] === number);
    if (inTurn(alike) || same.length < 2) break;
    alike = same;
  }
  return alike;
}

/**
 * Where a file with no known time can lie. Files that are named alike may count up, or down as logrotate's do, and then its
 * name points to one gap between them. Otherwise it can lie in any gap, or anywhere if they lie side by side.
 */
function placesOf(name: string, timed: readonly Timed[], { window, pauses, clock }: Facts): Window[] {
  const byTime = timed.toSorted((a, b) => a.start - b.start);
  const alike = seriesOf(name, byTime);
  const run = alike.length > 0 ? alike : byTime;
  // A recorder's numbers would show what is missing from among the lines of the others.
  const mayBeBeside = !clock.hasRecorderNumbers;
  // Names that differ in more than their numbers, as random ones do, can still be one series.
  const isOtherSeries = mayBeBeside && alike.length === 0 && new Set(run.map((file) => patternOf(file.name))).size < 2;
  if (isOtherSeries || !inTurn(run)) return [window];
  const gap = (at: number): Window => {
    const start = run[at - 1]?.end ?? window.start;
    return { start, end: Math.max(start, run[at]?.start ?? window.end) };
  };
  const ways = [1, -1].filter((way) =>
    run.slice(1).every((file, at) => way * recordedOrder(run[at].name, file.name) < 0),
  );
  const places =
    alike.length === 0 || ways.length === 0
      ? Array.from({ length: run.length + 1 }, (_, at) => gap(at))
      : ways.map((way) => gap(run.filter((file) => way * recordedOrder(file.name, name) < 0).length));
  // With no series to belong to and no hole to fill, it was written beside the others, unless its name has another date.
  const date = /(20\d\d)\D?(\d\d)\D?(\d\d)/.exec(name.replace(IMPORTED_ENDING, ""))?.slice(1).join("-");
  const isElsewhere = date !== undefined && date !== toDate(window.start);
  const isLoose = mayBeBeside && alike.length < 2 && !isElsewhere;
  return isLoose && places.every((place) => mayBeLull(pauses.at(place))) ? [window] : places;
}

/** The losses of files that are cut, absent or short of lines. `torn` are the files with a line that could not be read. */
export function fileLosses(facts: Facts, torn: ReadonlySet<number>): Loss[] {
  const { context, clock, window } = facts;
  const { files, absent, archive } = context.recording;
  if (!(window.end > 0)) return [];
  const timed = files.map((file, index) => ({ ...file, ...clock.files[index] })).filter(({ start }) => start > 0);
  const after = (name: string): Window[] => {
    const own = timed.find((file) => file.name === name);
    if (!own) return placesOf(name, timed, facts);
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
