import { MILLISECOND, SECOND } from "../../base/time.js";
import type { FieldIssue } from "../../model/batch.js";
import type { Levels } from "../../model/cell.js";
import type { Names } from "../../model/columns/names.js";
import { Read } from "../../model/fields.js";
import { numbered } from "../json/generate.js";
import type { Edge, Shape } from "../json/layout.js";
import type { Scanner } from "../json/scanner.js";
import { bases, endItem, ends, firstItem, starts, type Track } from "../json/tape.js";
import type { BatchBuilder } from "./batch-builder.js";
import { Binding, type Step } from "./binding.js";
import type { IssueTally } from "./issues.js";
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

type StepReader = (reader: CellReader, step: Step, base: number) => Outcome;

/** How each kind of value is read. The loop over a binding's steps calls these, and so does its generated form. */
const READERS: Partial<Record<Read, StepReader>> = {
  [Read.Decimal]: ({ scanner }, { index, power, cell }, base) => readDecimal(scanner, (base + index) | 0, power, cell),
  [Read.Double]: ({ scanner }, { index, power, cell }, base) => readDouble(scanner, (base + index) | 0, power, cell),
  [Read.Integer]: ({ scanner }, { index, power, cell }, base) => readInteger(scanner, (base + index) | 0, power, cell),
  [Read.Name]: ({ scanner, names }, { index, cell }, base) =>
    locateText(scanner, (base + index) | 0, cell) ? keepName(cell, names) : Outcome.Inexact,
  [Read.Text]: ({ scanner }, { index, cell }, base) =>
    locateText(scanner, (base + index) | 0, cell) ? keepText(cell) : Outcome.Inexact,
  [Read.Counter]({ scanner }, { index, cell }, base) {
    if (readInteger(scanner, base + index, 0, cell) !== Outcome.Read) cell.clear();
    return Outcome.Read;
  },
  [Read.Json]({ scanner }, { shape, cell }, base) {
    setText(cell, jsonOf(shape, scanner, base));
    return keepText(cell);
  },
  [Read.IsoTime](reader, { index, cell, rival }, base) {
    if (!locateText(reader.scanner, base + index, cell)) return Outcome.Inexact;
    const outcome = keepIsoTime(cell);
    if (rival !== null && cell.value % MILLISECOND === 0 && readerOf(rival)(reader, rival, base) === Outcome.Read) {
      const finer = rival.cell.value - cell.value;
      if (finer > 0 && finer < (cell.value % SECOND === 0 ? SECOND : MILLISECOND)) cell.value = rival.cell.value;
    }
    return outcome;
  },
};

const readerOf = ({ read }: Step): StepReader => READERS[read] as StepReader;

/** Keys can be ids, of which there is no end. */
const MOST_KNOWN_KEYS = 10_000;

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
  readonly names: Names;
  private readonly tally: IssueTally;

  constructor(
    readonly scanner: Scanner,
    out: BatchBuilder,
  ) {
    this.names = out.names;
    this.tally = out.issues;
  }

  /** Returns why the message cannot be kept, if it cannot. `line` is for the tally of issues. */
  read(binding: Binding, track: Track, base: number, line: number): string | undefined {
    const { issues } = binding;
    for (let i = 0; i < issues.length; i++) this.tally.note(issues[i], line);
    if (binding.gathered.length > 0) this.noteGathered(binding, base, line);
    if (binding.fault !== undefined) return binding.fault;
    if (binding.readValues === null && ++binding.uses === this.scanner.generator.after)
      binding.readValues = this.generate(binding);
    // If a value is at fault, the loop finds which.
    const steps = binding.readValues?.(base) === Outcome.Read ? binding.levelSteps : binding.steps;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.read === Read.Levels) {
        const fault = this.levels(step, track, base + step.index, line);
        if (fault !== undefined) return fault;
        continue;
      }
      const outcome = readerOf(step)(this, step, base);
      if (outcome === Outcome.Read) continue;
      if (outcome === Outcome.Inexact) return `${step.mistyped.field} cannot be stored exactly`;
      this.tally.note(step.mistyped, line);
      return `${step.mistyped.field} is mistyped`;
    }
    return undefined;
  }

  /** Reads a binding's values but its levels. Like the loop it stops at a fault, so that both meet the same names. */
  private generate(binding: Binding): Binding["readValues"] {
    const steps = binding.steps.filter(({ read }) => read !== Read.Levels);
    const calls = [Outcome.Read, ...steps.map((_, n) => `read${n}(reader, step${n}, base)`)];
    const scope = { reader: this, ...numbered("step", steps), ...numbered("read", steps.map(readerOf)) };
    return this.scanner.generator.specialise(scope, `function readValues(base) { return ${calls.join(" || ")}; }`);
  }

  /** Each of these lists has a key that is not declared, then its value, and so on. See `KeySorter`. */
  private noteGathered({ gathered, part }: Binding, base: number, line: number): void {
    for (const { index, prefix, issues } of gathered) {
      if (issues.size > MOST_KNOWN_KEYS) issues.clear();
      for (let item = firstItem(base + index); item < endItem(base + index); item += 2) {
        const key = this.scanner.bytes.toString("utf8", starts[bases[item]], ends[bases[item]]);
        if (!issues.has(key)) issues.set(key, this.tally.describe(part.type, prefix + key, "undeclared"));
        this.tally.note(issues.get(key) as FieldIssue, line);
      }
    }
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

  private readonly bindLevel = (shape: Shape, { source, mistyped, isSorted }: Step): Binding => {
    const label = `${mistyped.field}[].`;
    const fields = source.level ?? {};
    return new Binding(
      { type: mistyped.type, shape, fields, locate: (path) => path, unused: [], label, isSorted },
      this.tally,
    );
  };
}
