/**
 * The decoder works from lists: the edges of a layout, the fields of a message, the columns of a table. A list that
 * is gone through often is written out as a function of its own, in which each item is a constant. No input text
 * enters such a function's source: only our own words, and numbers.
 */
export const unrolling = {
  /** Passes through a list before it is written out. */
  after: 200,
  /** How many more functions this thread may make. Past that, the general code does the work. */
  left: 2000,
  /** New layouts in one block, past which the rest of its lines have their keys sorted first. */
  sortAfter: 32,
};

type Scope = Record<string, unknown>;

type Maker = (...values: unknown[]) => unknown;

const maker = (scope: Scope, source: string): Maker => new Function(...Object.keys(scope), `return ${source}`) as Maker;

/** Compiles a function expression for the values in `scope`. Null once the allowance is used up. */
export function specialise<F>(scope: Scope, source: string): F | null {
  if (unrolling.left <= 0) return null;
  // V8 treats the scope as constants only in a function whose source it has not seen before.
  return maker(scope, `${source} // ${unrolling.left--}`)(...Object.values(scope)) as F;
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
