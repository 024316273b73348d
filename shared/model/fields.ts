/** The vocabulary in which a venue declares its messages' fields. */

/** How a wire value becomes a cell. */
export enum Read {
  Decimal,
  Double,
  /** A whole number or a time. */
  Integer,
  /** A whole number if the value is one, and otherwise nothing. */
  Counter,
  IsoTime,
  Name,
  Text,
  Word,
  Json,
  Levels,
}

type Token = "string" | "number" | "boolean" | "list" | "object";

/** One place where a field can be found, and its form there. */
export interface Source {
  /** Keys with dots between, from the message's body. A path that starts with `/` is from the whole frame. */
  path: string;
  tokens: readonly Token[];
  read: Read;
  /** The value is multiplied by ten to this power. */
  power: number;
  words?: Readonly<Record<string, number>>;
  level?: Readonly<Record<"price" | "size", Field>>;
}

export interface Field {
  /** From most to least preferred. Null and the empty string count as absent. */
  sources: readonly Source[];
  required: boolean;
  /** The value when no source has one. */
  fallback?: number;
}

export const required = (...sources: Source[]): Field => ({ sources, required: true });
export const optional = (...sources: Source[]): Field => ({ sources, required: false });
export const withDefault = (fallback: number, ...sources: Source[]): Field => ({ sources, required: false, fallback });
export const constant = (value: number | boolean): Field => withDefault(Number(value));

const source =
  (read: Read, tokens: readonly Token[], power = 0) =>
  (path: string): Source => ({ path, tokens, read, power });

/** Exact prices and sizes: a JSON number, a number in a string, and a JSON number of cents. */
export const decimal = source(Read.Decimal, ["number"]);
export const decimalString = source(Read.Decimal, ["string"]);
export const cents = source(Read.Decimal, ["number"], -2);

/** Statistics, which are kept as the nearest double. */
export const double = source(Read.Double, ["number"]);
export const doubleString = source(Read.Double, ["string"]);
export const doubleCents = source(Read.Double, ["number"], -2);

export const integer = source(Read.Integer, ["number"]);
/** An id that doubles as a sequence number when it is a whole number. */
export const counter = source(Read.Counter, ["number", "string"]);

export const seconds = source(Read.Integer, ["number"], 6);
export const millis = source(Read.Integer, ["number", "string"], 3);
export const micros = integer;
export const isoTime = source(Read.IsoTime, ["string"]);

/** A text that many messages share, such as an instrument. */
export const name = source(Read.Name, ["string"]);
/** A text that is new each time, such as a trade's id. */
export const text = source(Read.Text, ["string", "number"]);
/** A value kept whole, as JSON text. */
export const json = source(Read.Json, ["object", "list", "string"]);

/** One of a few strings, or `true` or `false`, each standing for a number. */
export const word = (path: string, words: Readonly<Record<string, number>>): Source => ({
  ...source(Read.Word, ["string", "boolean"])(path),
  words,
});

/** One side of a book. The paths of `price` and `size` are from the level: "0" and "1" where it is a pair. */
export const levels = (path: string, price: Source[], size: Source[]): Source => ({
  ...source(Read.Levels, ["list"])(path),
  level: { price: required(...price), size: required(...size) },
});

/** Every path that these fields read, with those inside a book's levels. */
export const pathsOf = (fields: Readonly<Record<string, Field>>): string[] =>
  Object.values(fields).flatMap(({ sources }) => sources.flatMap(({ path, level }) => [path, ...pathsOf(level ?? {})]));
