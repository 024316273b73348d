import type { FieldIssue } from "../../model/batch.js";
import { Cell, type Cells, Levels } from "../../model/cell.js";
import { type Field, Read, type Source } from "../../model/fields.js";
import { GATHERED } from "../json/key-sorter.js";
import { type Shape, shapeAt } from "../json/layout.js";
import type { IssueTally } from "./issues.js";

/** Reads one value of a layout into one cell. */
export interface Step {
  read: Read;
  power: number;
  index: number;
  cell: Cell;
  shape: Shape;
  source: Source;
  /** Noted when the value turns out not to be what its token promised. */
  mistyped: FieldIssue;
  /** A second time for the same event, read when the first has no digits below the millisecond. */
  rival: Step | null;
  isSorted: boolean;
}

/** One part of a frame, to be held against the fields that are declared for it. */
export interface FramePart {
  type: string;
  shape: Shape;
  fields: Readonly<Record<string, Field>>;
  /** A declared path as a path in `shape`, or undefined if it lies in another part. */
  locate(path: string): string | undefined;
  /** Known paths that are not read. Undefined lets any key pass. */
  unused: readonly string[] | undefined;
  /** What to put before a path to name it in a finding. */
  label: string;
  needsOneOf?: readonly string[] | undefined;
  /** For an element, the envelope around it. */
  outer?: Binding;
  /** Set on an envelope: its elements may yet supply what it lacks. */
  isEnvelope?: boolean;
  /** Whether the layout is that of a `KeySorter`'s copy. */
  isSorted?: boolean;
}

const isEmpty = (shape: Shape): boolean => shape.token === "null" || (shape.token === "string" && shape.word === "");

const isTime = ({ read, power }: Source): boolean => read === Read.IsoTime || (read === Read.Integer && power > 0);

function accepts({ tokens, words }: Source, shape: Shape): boolean {
  if (shape.token === "null" || !tokens.includes(shape.token)) return false;
  return !words || ("word" in shape && shape.word !== undefined && Object.hasOwn(words, shape.word));
}

/**
 * A declaration worked out against one layout: which value goes to which cell, and what is missing, mistyped or not
 * declared. All of that is the same for every line of the layout, so it is done once.
 */
export class Binding {
  readonly cells: Cells = {};
  readonly steps: Step[] = [];
  readonly levelSteps: Step[];
  /** For the reader: how often it has gone through the steps, and the function that it then made of them. */
  uses = 0;
  readValues: ((base: number) => number) | null = null;
  readonly issues: FieldIssue[] = [];
  /** The lists in which a `KeySorter` has gathered undeclared members, and what goes before their names. */
  readonly gathered: { index: number; prefix: string; issues: Map<string, FieldIssue> }[] = [];
  /** Why no message of this layout can be kept. */
  fault: string | undefined = undefined;
  /** The fields that have a value here, or a value of the wrong type. */
  private readonly found = new Set<string>();

  constructor(
    readonly part: FramePart,
    private readonly tally: IssueTally,
  ) {
    for (const [name, field] of Object.entries(part.fields)) this.bind(name, field);
    // Levels come last, as they do in the generated function.
    this.steps.sort((a, b) => Number(a.read === Read.Levels) - Number(b.read === Read.Levels));
    this.levelSteps = this.steps.filter(({ read }) => read === Read.Levels);
    const { needsOneOf, fields, unused } = part;
    if (needsOneOf && !needsOneOf.some((name) => this.found.has(name))) {
      this.refuse(needsOneOf.map((name) => this.nameOf(fields[name])).join(" or "), "missing");
    }
    if (unused) this.findUndeclared(unused);
  }

  refuse(field: string, problem: "missing" | "mistyped"): void {
    this.issues.push(this.tally.describe(this.part.type, field, problem));
    this.fault ??= `${field} is ${problem}`;
  }

  private bind(name: string, field: Field): void {
    const { part } = this;
    const cell = new Cell();
    this.cells[name] = cell;
    const present = field.sources.flatMap((source) => {
      const path = part.locate(source.path);
      const shape = path === undefined ? undefined : shapeAt(part.shape, path);
      return shape && !isEmpty(shape) ? [{ source, shape, path: part.label + path }] : [];
    });

    if (present.length > 0) {
      this.found.add(name);
      // The best path that is there decides. A lesser one is not a way round a bad value.
      const fitting = present.filter(({ source, shape }) => accepts(source, shape));
      const misfit = present.find(({ path }) => !fitting.some((other) => other.path === path));
      if (misfit && (!fitting[0] || present.indexOf(misfit) < present.indexOf(fitting[0]))) {
        this.refuse(misfit.path, "mistyped");
        return;
      }
      const steps = fitting.map(({ source, shape, path }, at) =>
        this.stepFor(source, shape, path, at ? new Cell() : cell),
      );
      for (const [at, rival] of steps.slice(1).entries()) {
        if (steps[at].read === Read.IsoTime && isTime(rival.source)) steps[at].rival = rival;
      }
      const [step] = steps;
      if (step.read === Read.Levels) cell.levels = new Levels();
      if (step.read === Read.Word) setConstant(cell, wordValue(step));
      else this.steps.push(step);
    } else if (part.outer?.found.has(name)) {
      this.found.add(name);
      this.cells[name] = part.outer.cells[name];
    } else if (field.fallback !== undefined) {
      setConstant(cell, field.fallback);
    } else if (field.required && !part.isEnvelope) {
      this.refuse(this.nameOf(field), "missing");
    }
  }

  private stepFor(source: Source, shape: Shape, path: string, cell: Cell): Step {
    const index = "index" in shape ? shape.index : 0;
    const mistyped = this.tally.describe(this.part.type, path, "mistyped");
    return {
      read: source.read,
      power: source.power,
      index,
      cell,
      shape,
      source,
      mistyped,
      rival: null,
      isSorted: this.part.isSorted === true,
    };
  }

  /** A field goes by its preferred path. */
  private nameOf({ sources: [{ path }] }: Field): string {
    const own = this.part.locate(path);
    return own === undefined ? path.slice(1) : this.part.label + own;
  }

  private findUndeclared(unused: readonly string[]): void {
    const { part } = this;
    // A value that is kept whole as JSON does not declare the keys in it.
    const read = Object.values(part.fields).flatMap(({ sources }) => sources.filter(({ path }) => path !== ""));
    const known = [...read.map(({ path }) => path), ...unused].flatMap((path) => part.locate(path) ?? []);
    const visit = (shape: Shape, prefix: string): void => {
      const members = shape.token === "object" ? [...shape.members] : [];
      for (const [key, member] of members) {
        if (part.isSorted && key === GATHERED && member.token === "list") {
          this.gathered.push({ index: member.index, prefix: part.label + prefix, issues: new Map() });
          continue;
        }
        const path = prefix + key;
        const plain = !key.includes(".");
        if (plain && known.includes(path)) continue;
        if (plain && known.some((other) => other.startsWith(`${path}.`))) visit(member, `${path}.`);
        else this.issues.push(this.tally.describe(part.type, part.label + path, "undeclared"));
      }
    };
    visit(part.shape, "");
  }
}

function setConstant(cell: Cell, value: number): void {
  cell.value = value;
  cell.low = 0;
}

const wordValue = ({ source, shape }: Step): number => source.words?.[("word" in shape && shape.word) || ""] as number;
