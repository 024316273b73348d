import { MILLISECOND, SECOND } from "../../base/time.js";
import type { FieldIssue } from "../../model/batch.js";
import type { Cell, Levels } from "../../model/cell.js";
import type { Names } from "../../model/columns/names.js";
import { Read } from "../../model/fields.js";
import { ASK } from "../../model/tables.js";
import { numbered } from "../json/generate.js";
import type { Edge, Shape } from "../json/layout.js";
import type { Scanner } from "../json/scanner.js";
import { bases, endItem, ends, firstItem, starts, type Track } from "../json/tape.js";
import type { BatchBuilder } from "./batch-builder.js";
import { Binding, readsList, type Step } from "./binding.js";
import type { IssueTally } from "./issues.js";
import type { Memo } from "./memo.js";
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
  readTime,
  setText,
} from "./values.js";

/** `%` on a number this large is a call into the C library. */
const isWhole = (micros: number, unit: number): boolean => Math.floor(micros / unit) * unit === micros;

type StepReader = (reader: CellReader, step: Step, base: number) => Outcome;

/** How each kind of value is read. The loop over a binding's steps calls these, and so does its generated form. */
const READERS: Partial<Record<Read, StepReader>> = {
  [Read.Decimal]: ({ scanner }, { index, power, cell }, base) => readDecimal(scanner, (base + index) | 0, power, cell),
  [Read.Double]: ({ scanner }, { index, power, cell }, base) => readDouble(scanner, (base + index) | 0, power, cell),
  [Read.Integer]: ({ scanner }, { index, power, cell }, base) => readInteger(scanner, (base + index) | 0, power, cell),
  [Read.Time]: ({ scanner }, { index, power, cell, source }, base) =>
    readTime(scanner, (base + index) | 0, power, source.time?.microsFrom as number, cell),
  [Read.Label]: ({ names }, { cell }) => keepName(cell, names),
  [Read.Part]({ scanner, names }, { index, cell, memo }, base) {
    cell.copy((memo as Memo<Cell>).of(scanner, base + index));
    return cell.end > 0 ? keepName(cell, names) : Outcome.Mistyped;
  },
  [Read.Given]({ out, names }, { cell }) {
    if (!out.defaultInstrument) return Outcome.Unnamed;
    setText(cell, out.defaultInstrument);
    return keepName(cell, names);
  },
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
    if (rival !== null && isWhole(cell.value, MILLISECOND) && readerOf(rival)(reader, rival, base) === Outcome.Read) {
      const finer = rival.cell.value - cell.value;
      if (finer > 0 && finer < (isWhole(cell.value, SECOND) ? SECOND : MILLISECOND)) cell.value = rival.cell.value;
    }
    return outcome;
  },
};

const readerOf = ({ read }: Step): StepReader => READERS[read] as StepReader;

const UNNAMED = "the frame names no instrument, and neither does its request or the name of its file";
const NO_ITEM: Shape = { token: "null", index: 0 };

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
    readonly out: BatchBuilder,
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
    const steps = binding.readValues?.(base) === Outcome.Read ? binding.listSteps : binding.steps;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.read === Read.Levels || step.read === Read.Item) {
        const fault = step.item === null ? this.levels(step, track, base, line) : this.item(step, track, base, line);
        if (fault !== undefined) return fault;
        continue;
      }
      const outcome = readerOf(step)(this, step, base);
      if (outcome === Outcome.Read) continue;
      if (outcome === Outcome.Unnamed) return UNNAMED;
      if (outcome === Outcome.Inexact) return `${step.mistyped.field} cannot be stored exactly`;
      this.tally.note(step.mistyped, line);
      return `${step.mistyped.field} is mistyped`;
    }
    return undefined;
  }

  /** Reads a binding's values but its lists. Like the loop it stops at a fault, so that both meet the same names. */
  private generate(binding: Binding): Binding["readValues"] {
    const steps = binding.steps.filter((step) => !readsList(step));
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

  private item(step: Step, track: Track, base: number, line: number): string | undefined {
    const { position, otherwise } = step.item as NonNullable<Step["item"]>;
    const inner = track.inner as Track;
    const item = firstItem(base + step.index) + position;
    const isThere = item < endItem(base + step.index);
    const binding = isThere ? planFor(inner.layoutOf(item), step, this.bindItem) : this.bindNoItem(step);
    const fault = this.read(binding, inner, bases[item], line);
    const { value } = binding.cells;
    step.cell.copy(otherwise && value.isAbsent && value.levels === null ? otherwise : value);
    return fault;
  }

  private readonly bindItem = (shape: Shape, { item, mistyped, isSorted }: Step): Binding => {
    const { field, label } = item as NonNullable<Step["item"]>;
    const fields = { value: field };
    return new Binding(
      { type: mistyped.type, shape, fields, locate: (path) => path, unused: undefined, label, isSorted },
      this.tally,
    );
  };

  private readonly itemless = new WeakMap<Step, Binding>();

  private bindNoItem(step: Step): Binding {
    if (!this.itemless.has(step)) this.itemless.set(step, this.bindItem(NO_ITEM, step));
    return this.itemless.get(step) as Binding;
  }

  /** One bad level spoils the message: the rest of it would be a book that never was. */
  private levels(step: Step, track: Track, base: number, line: number): string | undefined {
    const levels = step.cell.levels as Levels;
    const { asks } = step.cell;
    levels.length = 0;
    if (asks !== null) asks.length = 0;
    if (step.shape.token === "object") return this.levelsInTuple(step, track, base, line);
    const inner = track.inner as Track;
    for (let item = firstItem(base + step.index), end = endItem(base + step.index); item < end; item++) {
      const level = planFor(inner.layoutOf(item), step, this.bindLevel);
      const fault = this.read(level, inner, bases[item], line);
      if (fault !== undefined) return fault;
      const { cells } = level;
      (asks !== null && cells.side.value === ASK ? asks : levels).add(cells.price, cells.size);
    }
    return undefined;
  }

  private readonly tuples = new WeakMap<Step, Binding[]>();

  /** A side that is itself an item of a list has its levels in its own layout, or as lists of their own. */
  private levelsInTuple(step: Step, track: Track, base: number, line: number): string | undefined {
    let bindings = this.tuples.get(step);
    if (!bindings) {
      const shapes = step.shape.token === "object" ? [...step.shape.members.values()] : [];
      bindings = shapes.map((shape) => this.bindLevel(shape, step));
      this.tuples.set(step, bindings);
    }
    for (const level of bindings) {
      const fault = this.read(level, track, base, line);
      if (fault !== undefined) return fault;
      step.cell.levels?.add(level.cells.price, level.cells.size);
    }
    return undefined;
  }

  private readonly bindLevel = (shape: Shape, { source, mistyped, isSorted }: Step): Binding => {
    const label = `${mistyped.field.replace(/\.$/, "")}[].`;
    const { level: fields = {}, unused = [] } = source;
    return new Binding(
      { type: mistyped.type, shape, fields, locate: (path) => path, unused, label, isSorted },
      this.tally,
    );
  };
}
