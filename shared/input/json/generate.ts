/**
 * The decoder works from lists: the edges of a layout, the fields of a message, the columns of a table. For a list
 * that is gone through often it generates a function, in which each item is a constant. No input text enters such a
 * function's source: only our own words, and numbers.
 */

type Scope = Record<string, unknown>;
type Maker = (...values: unknown[]) => unknown;

const maker = (scope: Scope, source: string): Maker => new Function(...Object.keys(scope), `return ${source}`) as Maker;

/** A real feed needs under 200. Past this many, compiling costs more than it gains. */
const MOST_FUNCTIONS = 400;

/** V8 treats a scope as constants only in a function whose source it has not seen before. */
let serial = 0;

/** A function for a list that fewer than one line in this many goes through would cost more to compile than it saves. */
const RAREST = 50;

/** How often a list has been gone through, and how many lines its decoder had read when that was last looked at. */
export class Usage {
  passes = 0;
  since = 0;
}

/** One decoder's allowance of generated functions. */
export class CodeGenerator {
  made = 0;
  /** How many lines the decoder has read. */
  lines = 0;

  /** A list is considered for a function each time that it has had this many more passes. */
  constructor(readonly after = 200) {}

  /** Counts a pass through a list, and says whether to generate its function now. */
  isDue(usage: Usage, rarest = RAREST): boolean {
    if (usage.passes++ === 0) usage.since = this.lines;
    if (usage.passes < this.after) return false;
    usage.passes = 0;
    return this.lines - usage.since <= rarest * this.after && !this.isSpent;
  }

  get isSpent(): boolean {
    return this.made >= MOST_FUNCTIONS;
  }

  /** Compiles a function expression for the values in `scope`. */
  specialise<F>(scope: Scope, source: string): F {
    this.made++;
    return maker(scope, `${source} // ${serial++}`)(...Object.values(scope)) as F;
  }
}

const makers = new Map<string, Maker>();

/** The same for a source that follows from a declaration alone, which is compiled once whatever its scope holds. */
export function instantiate<F>(scope: Scope, source: string): F {
  const make = makers.get(source) ?? maker(scope, source);
  makers.set(source, make);
  return make(...Object.values(scope)) as F;
}

/** A scope in which the items are `prefix` 0, 1 and so on. */
export const numbered = (prefix: string, items: readonly unknown[]): Scope =>
  Object.fromEntries(items.map((item, index) => [prefix + index, item]));
