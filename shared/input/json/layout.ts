import { viewOf } from "../../base/bytes.js";
import { MAX_NESTING } from "../../model/limits.js";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  skipSpace,
  startsNumber,
  stringEnd,
} from "./tokens.js";

/** What follows an edge's constant bytes. */
export enum Op {
  Number,
  /** A string that is worth reading as a number first. */
  NumberText,
  Text,
  /** Nothing: the value is the end of the constant. */
  Constant,
  List,
  End,
}

/** What the values after an edge have been like, as bits. Generated code leaves out what they have not needed. */
export enum Form {
  Signed = 1,
  Fraction = 2,
  /** No number, or one that is too long or too large even for `Long`. */
  Other = 4,
  Escaped = 8,
  /** Times 2^n: a number whose first digits make n words of four. */
  WholeWords = 2 ** 4,
  /** The same for the digits after a point. */
  FractionWords = 2 ** 12,
  /** A number as a double is printed: with many digits or places, or with a negative exponent. */
  Long = 2 ** 20,
}

/** A JSON value as its layout knows it. `index` is its place on the tape. */
export type Shape =
  | { token: "object"; members: Map<string, Shape> }
  | { token: "number" | "list" | "null"; index: number }
  | { token: "string" | "boolean"; index: number; word: string | undefined };

/**
 * A feed repeats a few byte layouts millions of times. They form a tree, in which an edge is the constant bytes
 * between one value and the next, and a path from the root to an `End` edge is one layout.
 */
export class Edge {
  first: Edge | null = null;
  sibling: Edge | null = null;
  /** The root for the items of a `List`. */
  items: Edge | null = null;
  /** Set on an `End` edge. */
  shape: Shape | null = null;
  /** For the reader of this layout to keep what it has worked out, and whom for. */
  plan: unknown = null;
  planOwner: unknown = null;

  /** How often the scanner's walk has come this way. */
  visits = 0;
  forms = 0;

  /** The place of this edge's value among its item's values. */
  readonly index: number;
  readonly length: number;
  /** The constant, eight bytes to a double. Valid UTF-8 with no control byte never reads as NaN or as zero. */
  readonly words: number[] = [];
  /** A shorter constant is two masked words. */
  readonly head: number = 0;
  readonly headMask: number = 0;
  readonly tail: number = 0;
  readonly tailMask: number = 0;

  constructor(
    readonly parent: Edge | null = null,
    readonly constant: Buffer = Buffer.alloc(0),
    readonly op: Op = Op.End,
    /** Objects that are open after this edge, and whether the outermost is a list held as a tuple. */
    readonly depth = 0,
    readonly inTuple = false,
    /** The constant up to the value. */
    readonly lead = "",
    /** The bytes of a `Constant` value. */
    readonly valueLength = 0,
    readonly value: string | boolean | null | undefined = undefined,
  ) {
    const { length } = constant;
    this.index = parent ? parent.index + 1 : -1;
    this.length = length;
    for (let at = 0; length >= 8 && at < length; at += 8)
      this.words.push(constant.readDoubleLE(Math.min(at, length - 8)));
    if (length >= 8) return;
    const short = viewOf(Buffer.concat([constant], 8));
    const mask = viewOf(Buffer.alloc(8).fill(0xff, 0, length));
    this.head = short.getInt32(0, true);
    this.tail = short.getInt32(4, true);
    this.headMask = mask.getInt32(0, true);
    this.tailMask = mask.getInt32(4, true);
  }

  /** Whether the input goes on with this constant, and then with the kind of value that the edge expects. */
  matches(bytes: Uint8Array, view: DataView, at: number): boolean {
    const { length, words, op } = this;
    if (length >= 8) {
      const last = words.length - 1;
      for (let i = 0; i < last; i++) if (view.getFloat64(at + 8 * i, true) !== words[i]) return false;
      if (view.getFloat64(at + length - 8, true) !== words[last]) return false;
    } else if (
      (view.getInt32(at, true) & this.headMask) !== this.head ||
      (view.getInt32(at + 4, true) & this.tailMask) !== this.tail
    ) {
      return false;
    }
    if (op === Op.Number) return startsNumber(bytes[at + length]);
    return op > Op.Text || bytes[at + length] !== QUOTE;
  }
}

const LITERALS = [true, false, null];
const LONGEST_NUMBER_TEXT = 24;

/**
 * Reads the edge that starts at `from`, or says why there is none. The string under a key in `wordKeys` becomes part
 * of the layout, as do `true`, `false`, `null` and the empty string.
 */
export function learnEdge(
  parent: Edge,
  bytes: Buffer,
  view: DataView,
  from: number,
  wordKeys: ReadonlySet<string>,
): Edge | "syntax" | "nesting" {
  let { depth, inTuple } = parent;
  let key = "";
  let expectsValue = parent.parent === null;
  const edge = (op: Op, valueStart: number, end: number, value?: string | boolean | null): Edge => {
    const lead = bytes.toString("utf8", from, valueStart);
    return new Edge(parent, Buffer.from(bytes.subarray(from, end)), op, depth, inTuple, lead, end - valueStart, value);
  };
  const close = (at: number): Edge | "syntax" => {
    const end = edge(Op.End, at, at);
    end.shape = shapeOf(end);
    return end.shape ? end : "syntax";
  };

  if (depth === 0 && !expectsValue) return close(from);
  for (let at = skipSpace(bytes, from); ; at = skipSpace(bytes, at + 1)) {
    const byte = bytes[at];
    if (byte === COMMA || byte === COLON) {
      expectsValue = byte === COLON || (inTuple && depth === 1);
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (--depth <= 0) return close(at + 1);
      expectsValue = false;
    } else if (byte === OPEN_OBJECT || (byte === OPEN_LIST && depth === 0)) {
      if (++depth > MAX_NESTING) return "nesting";
      expectsValue = byte === OPEN_LIST;
      inTuple ||= expectsValue;
    } else if (byte === QUOTE) {
      const end = stringEnd(bytes, view, at + 1);
      if (end < 0) return "syntax";
      if (expectsValue && end > at + 1 && !wordKeys.has(key)) {
        const numeric = startsNumber(bytes[at + 1]) && end - at <= LONGEST_NUMBER_TEXT;
        return edge(numeric ? Op.NumberText : Op.Text, at, at + 1);
      }
      const text: string = JSON.parse(bytes.toString("utf8", at, end + 1));
      if (expectsValue) return edge(Op.Constant, at, end + 1, text);
      key = text;
      at = end;
    } else if (!expectsValue) {
      return "syntax";
    } else if (byte === OPEN_LIST) {
      return edge(Op.List, at, at + 1);
    } else if (startsNumber(byte)) {
      return edge(Op.Number, at, at);
    } else {
      const next = bytes.toString("latin1", at, at + 5);
      const literal = LITERALS.find((value) => next.startsWith(String(value)));
      return literal === undefined ? "syntax" : edge(Op.Constant, at, at + String(literal).length, literal);
    }
  }
}

/** The edges from the root up to and with this one. */
export function pathTo(last: Edge): Edge[] {
  const edges: Edge[] = [];
  for (let edge = last; edge.parent; edge = edge.parent) edges.push(edge);
  return edges.reverse();
}

/**
 * Writes the layout out as JSON with each value's index in its place, and has JSON.parse read that. So the grammar,
 * escapes in keys and repeated keys are all as JSON.parse has them. Null if it refuses.
 */
function shapeOf(end: Edge): Shape | null {
  const edges = pathTo(end.parent as Edge);
  let skeleton: unknown;
  try {
    skeleton = JSON.parse(edges.map(({ lead }, index) => `${lead} ${index} `).join("") + end.lead);
  } catch {
    return null;
  }
  const build = (node: unknown): Shape => {
    if (typeof node === "number") return leafOf(edges[node], node);
    return { token: "object", members: new Map(Object.entries(node as object).map(([key, v]) => [key, build(v)])) };
  };
  return build(skeleton);
}

function leafOf({ op, value }: Edge, index: number): Shape {
  if (op === Op.Number) return { token: "number", index };
  if (op === Op.List) return { token: "list", index };
  if (value === null) return { token: "null", index };
  return { token: typeof value === "boolean" ? "boolean" : "string", index, word: value?.toString() };
}

/** The value at a path of keys with dots between. A tuple's keys are "0", "1" and so on. */
export function shapeAt(root: Shape | undefined, path: string): Shape | undefined {
  let shape = root;
  for (const key of path ? path.split(".") : []) shape = shape?.token === "object" ? shape.members.get(key) : undefined;
  return shape;
}
