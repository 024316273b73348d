import { MINUTE } from "../../base/time.js";
import type { Surveyed } from "./survey.js";

/** Files that follow one another, whatever their clocks say where one ends and the next begins. */
export interface Series {
  files: Surveyed[];
  /** The time at which it begins. */
  first: number;
}

const withoutNumbers = ({ file }: Surveyed): string => file.name.replace(/\d+/g, "");

/** A recorder that starts a new file keeps its naming and its instruments. One that writes two starts them together. */
const follows = (next: Surveyed, last: Surveyed): boolean =>
  next.first - last.first > MINUTE &&
  withoutNumbers(next) === withoutNumbers(last) &&
  next.instruments.some((instrument) => last.instruments.includes(instrument));

/**
 * Sorts files into series that lie side by side in time, the earliest first. Without receive times, only files of one
 * instrument each are known to. Others are read in the order of their names.
 */
export function seriesOf(surveyed: readonly Surveyed[]): Series[] {
  const timed = surveyed.filter(({ first }) => first > 0);
  const isReceived = timed.every((file) => file.isReceived);
  const isBySymbol = timed.every(({ instruments }) => instruments.length === 1);
  if (timed.length < 2 || surveyed.some(({ isNumbered }) => isNumbered) || !(isReceived || isBySymbol))
    return [{ files: [...surveyed], first: 0 }];

  const all: Series[] = [];
  const ofFile = new Map<Surveyed, Series>();
  for (const file of isReceived ? timed.toSorted((a, b) => a.first - b.first) : timed) {
    const joined = all.findLast(({ files }) =>
      isReceived ? follows(file, files[files.length - 1]) : files[0].instruments[0] === file.instruments[0],
    );
    const series = joined ?? { files: [], first: file.first };
    if (!joined) all.push(series);
    series.files.push(file);
    ofFile.set(file, series);
  }
  // A file whose first lines have no time follows the one that is named before it.
  for (const [at, file] of surveyed.entries()) {
    if (ofFile.has(file)) continue;
    const series = ofFile.get(surveyed[at - 1]) ?? (ofFile.get(timed[0]) as Series);
    series.files.splice(series.files.indexOf(surveyed[at - 1]) + 1, 0, file);
    ofFile.set(file, series);
  }
  return all.sort((a, b) => a.first - b.first);
}
