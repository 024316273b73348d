import type { Names } from "../columns/names.js";
import { MILLISECOND, SECOND } from "../time.js";
import { Read } from "../venues/fields.js";
import { Binding, type Step } from "./binding.js";
import type { Cell, Levels } from "./cell.js";
import type { IssueTally } from "./issues.js";
import type { Edge, Shape } from "./json/layout.js";
import type { Scanner } from "./json/scanner.js";
import { bases, endItem, firstItem, type Track } from "./json/tape.js";
import { numbered, specialise, unrolling } from "./unroll.js";
import {
  jsonOf,
  keepIsoTime,
  keepName,
  keepText,
  locateText,
  Outcome,
  readDecimal,
  readDouble,
  readInteger,
  setText,
} from "./values.js";

const NUMBER_READERS: Partial<Record<Read, typeof readDecimal>> = {
  [Read.Decimal]: readDecimal,
  [Read.Double]: readDouble,
  [Read.Integer]: readInteger,
};

const plans = new WeakMap<Edge, WeakMap<object, unknown>>();

/** What `owner` has worked out for a layout. The layout itself remembers the last one, which is nearly always it. */
export function planFor<O extends object, P>(layout: Edge, owner: O, make: (shape: Shape, owner: O) => P): P {
  if (layout.planOwner === owner) return layout.plan as P;
  const known = plans.get(layout) ?? new WeakMap<object, unknown>();
  plans.set(layout, known);
  if (!known.has(owner)) known.set(owner, make(layout.shape as Shape, owner));
  layout.planOwner = owner;
  layout.plan = known.get(owner);
  return layout.plan as P;
}

/** Fills a binding's cells from the line that the scanner has just read. */
export class CellReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly names: Names,
    private readonly tally: IssueTally,
  ) {}

  /** Returns why the message cannot be kept, if it cannot. `line` is for the tally of issues. */
  read(binding: Binding, track: Track, base: number, line: number): string | undefined {
    const { issues } = binding;
    for (let i = 0; i < issues.length; i++) this.tally.note(issues[i], line);
    if (binding.fault !== undefined) return binding.fault;
    if (binding.readValues === null && ++binding.uses >= unrolling.after) binding.readValues = this.unroll(binding);
    // If a value is at fault, the loop finds which.
    const steps = binding.readValues?.(base) === Outcome.Read ? binding.levelSteps : binding.steps;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.read === Read.Levels) {
        const fault = this.levels(step, track, base + step.index, line);
        if (fault !== undefined) return fault;
        continue;
      }
      const outcome = this.value(step, base);
      if (outcome === Outcome.Read) continue;
      if (outcome === Outcome.Inexact) return `${step.mistyped.field} cannot be stored exactly`;
      this.tally.note(step.mistyped, line);
      return `${step.mistyped.field} is mistyped`;
    }
    return undefined;
  }

  /** Reads a binding's values but its levels. Like the loop it stops at a fault, so that both meet the same names. */
  private unroll({ steps }: Binding): Binding["readValues"] {
    const calls = steps.map(({ read, index, power }, n) => {
      if (read === Read.Levels) return Outcome.Read;
      if (NUMBER_READERS[read]) return `read${n}(scanner, (base + ${index}) | 0, ${power}, cell${n})`;
      return read === Read.Name ? `reader.name((base + ${index}) | 0, cell${n})` : `reader.other(step${n}, base)`;
    });
    const scope = {
      reader: this,
      scanner: this.scanner,
      ...numbered("step", steps),
      ...numbered(
        "cell",
        steps.map(({ cell }) => cell),
      ),
      ...numbered(
        "read",
        steps.map(({ read }) => NUMBER_READERS[read]),
      ),
    };
    return specialise(scope, `function readValues(base) { return ${[Outcome.Read, ...calls].join(" || ")}; }`);
  }

  private value(step: Step, base: number): Outcome {
    const { read, index, power, cell } = step;
    const readNumber = NUMBER_READERS[read];
    if (readNumber) return readNumber(this.scanner, base + index, power, cell);
    return read === Read.Name ? this.name(base + index, cell) : this.other(step, base);
  }

  private name(slot: number, cell: Cell): Outcome {
    return locateText(this.scanner, slot, cell) ? keepName(cell, this.names) : Outcome.Inexact;
  }

  private other(step: Step, base: number): Outcome {
    const { scanner } = this;
    const { cell, rival } = step;
    const slot = base + step.index;
    if (step.read === Read.Counter) {
      if (readInteger(scanner, slot, 0, cell) !== Outcome.Read) cell.clear();
      return Outcome.Read;
    }
    if (step.read === Read.Json) setText(cell, jsonOf(step.shape, scanner, base));
    else if (!locateText(scanner, slot, cell)) return Outcome.Inexact;
    if (step.read !== Read.IsoTime) return keepText(cell);

    const outcome = keepIsoTime(cell);
    if (rival !== null && cell.value % MILLISECOND === 0 && this.value(rival, base) === Outcome.Read) {
      const finer = rival.cell.value - cell.value;
      if (finer > 0 && finer < (cell.value % SECOND === 0 ? SECOND : MILLISECOND)) cell.value = rival.cell.value;
    }
    return outcome;
  }

  /** One bad level spoils the message: the rest of it would be a book that never was. */
  private levels(step: Step, track: Track, slot: number, line: number): string | undefined {
    const levels = step.cell.levels as Levels;
    const inner = track.inner as Track;
    levels.length = 0;
    for (let item = firstItem(slot), end = endItem(slot); item < end; item++) {
      const level = planFor(inner.layoutOf(item), step, this.bindLevel);
      const fault = this.read(level, inner, bases[item], line);
      if (fault !== undefined) return fault;
      levels.add(level.cells.price, level.cells.size);
    }
    return undefined;
  }

  private readonly bindLevel = (shape: Shape, { source, mistyped }: Step): Binding => {
    const label = `${mistyped.field}[].`;
    const fields = source.level ?? {};
    return new Binding({ type: mistyped.type, shape, fields, locate: (path) => path, unused: [], label }, this.tally);
  };
}
