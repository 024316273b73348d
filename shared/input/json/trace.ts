import { numbered } from "./generate.js";
import { type Edge, Op } from "./layout.js";
import { scanNumber } from "./number.js";
import type { Scanner } from "./scanner.js";
import type { Track } from "./tape.js";

/** Scans the rest of an item, from one edge of its layout on. Returns where the item ends, or -1. */
export type Trace = (start: number, base: number, at: number) => number;

/** A longer path goes on in another trace. */
const MOST_EDGES = 64;
const MOST_WORDS = 32;

/** The path that most lines have taken from `first` on, as far as an eighth of them have. */
function usualPath(first: Edge): Edge[] {
  const path: Edge[] = [];
  for (let usual: Edge | null = first; usual && !usual.isTraced && usual.words.length <= MOST_WORDS; ) {
    if (8 * usual.visits < first.visits - 1 || path.push(usual) === MOST_EDGES) break;
    usual = usual.first;
    for (let edge = usual; usual && edge; edge = edge.sibling) if (edge.visits > usual.visits) usual = edge;
  }
  return path;
}

/** What `Edge.matches` finds of the constant, negated, with the edge's numbers written in. */
function differs({ length, words, head, headMask, tail, tailMask }: Edge): string {
  const tests = words.map((word, i) => `view.getFloat64((at + ${Math.min(8 * i, length - 8)}) | 0, true) !== ${word}`);
  if (length < 8) tests.push(`(view.getInt32(at, true) & ${headMask}) !== ${head}`);
  if (length < 8 && length > 4) tests.push(`(view.getInt32((at + 4) | 0, true) & ${tailMask}) !== ${tail}`);
  return tests.join(" || ");
}

function take({ op, length, index }: Edge, name: string): string {
  const from = `(at + ${length}) | 0`;
  const value = `${from}, (base + ${index}) | 0`;
  if (op === Op.End) return `return track.addItem(${name}, base, start, ${from});`;
  if (op === Op.Constant) return `at = scanner.constant(${value}, ${name});`;
  if (op === Op.List)
    return `at = scanner.innerList(${from}, track, (base + ${index}) | 0, ${name}); if (at < 0) return -1;`;
  const scan = op === Op.Number ? "scanNumber" : op === Op.NumberText ? "scanner.numberText" : "scanner.text";
  return `end = ${scan}(view, ${value}); if (end < 0) break usual; at = end;`;
}

/**
 * Generates the scanner's walk along the usual path from `first` on. Where a line leaves it, the trace of another
 * path takes over, or else the walk.
 */
export function addTrace(first: Edge, scanner: Scanner, track: Track): void {
  const path = usualPath(first);
  if (path.length === 0) return;
  const node = first.parent as Edge;
  const steps = path.map((edge, i) => `if (${differs(edge)}) break usual; ${take(edge, `edge${i}`)} done = ${i + 1};`);
  const trace = scanner.generator.specialise<Trace>(
    { scanner, track, scanNumber, nodes: [node, ...path], ...numbered("edge", path) },
    `function trace(start, base, at) {
      const { view } = scanner;
      let done = 0, end = 0;
      usual: { ${steps.join("\n")} }
      const next = done < ${path.length} ? nodes[done + 1].otherwise : nodes[done].trace;
      return next !== null ? next(start, base, at) : scanner.walk(nodes[done], track, start, base, at);
    }`,
  );

  let last = node.first;
  while (last && !(last.isTraced && last.otherwise === null)) last = last.sibling;
  if (last) last.otherwise = trace;
  else node.trace = trace;
  for (const edge of path) edge.isTraced = true;
}
