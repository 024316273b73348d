import { Cell } from "../../model/cell.js";
import { Names } from "../../model/columns/names.js";
import type { Scanner } from "../json/scanner.js";
import { locateText } from "./values.js";

/** Past this many strings it starts again, which costs time and changes no result. */
const MOST_KNOWN = 100_000;

/** Runs a function once for each different string, and finds the result again without making the string. */
export class Memo<T> {
  private readonly known = new Names();
  private readonly results: T[] = [];
  private readonly cell = new Cell();

  constructor(private readonly make: (text: string) => T) {}

  of(scanner: Scanner, slot: number): T {
    const { known, results, cell } = this;
    if (known.size === MOST_KNOWN) {
      known.clear();
      results.length = 0;
    }
    locateText(scanner, slot, cell);
    const id = known.intern(cell.view, cell.start, cell.end);
    if (id === results.length) results.push(this.make(known.text(id)));
    return results[id];
  }
}
