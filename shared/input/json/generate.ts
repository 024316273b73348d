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

/** One decoder's allowance of generated functions. */
export class CodeGenerator {
  made = 0;

  /** A list gets its function at exactly this pass, so one that is refused never asks again. */
  constructor(readonly after = 200) {}

  get isSpent(): boolean {
    return this.made >= MOST_FUNCTIONS;
  }

  /** Compiles a function expression for the values in `scope`. Null once the allowance is used up. */
  specialise<F>(scope: Scope, source: string): F | null {
    if (this.isSpent) return null;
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
