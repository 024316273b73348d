import { expect, test } from "vitest";
import * as wire from "../../../shared/model/fields.js";
import { data, type Venue } from "../../../shared/model/venue.js";
import { openDecoder } from "./decoded.js";
import { anyNumber, anyText, anyValue, type Dice, diceOf, parseExactly, pick, restyled } from "./json-text.js";

const SEED = Number(process.env.SEED ?? 1);

/** A venue with one message for each kind of value, which has that value under `v`. */
const probe: Venue = {
  feed: "probe",
  traits: {},
  typeKeys: ["type"],
  identify: (frame) => frame.word("type"),
  messages: [
    ...(["decimal", "decimalString", "cents"] as const).map((kind) => message(kind, "trades", "price")),
    ...(["double", "doubleString"] as const).map((kind) => message(kind, "quotes", "volume")),
    ...(["integer", "seconds", "millis", "nanos", "millisOrMicros", "isoTime"] as const).map((kind) =>
      message(kind, "trades", "ts_event"),
    ),
    message("name", "trades", "instrument"),
    message("text", "trades", "trade_id"),
    message("json", "lifecycle", "details"),
  ],
};

function message(kind, table, column) {
  const source = { ...wire }[kind];
  return data(kind, table, { fields: { [column]: wire.required(source("v")) } });
}

/** The value that each text gives, or undefined where the line is invalid. */
function read(kind: string, texts: readonly string[]): unknown[] {
  const { table, fields } = probe.messages.find(({ type }) => type === kind);
  const lines = texts.map((text) => `{"type":"${kind}","v":${text}}`);
  return openDecoder(probe)(lines).map(({ about, rows }) => {
    expect(about.class).toBe(rows[table] ? "data" : "invalid");
    return rows[table]?.[0][Object.keys(fields)[0]];
  });
}

function holds<T>(kind: string, inputs: T[], write: (input: T) => string, expected: (input: T) => unknown): void {
  const actual = read(kind, inputs.map(write));
  for (const [index, input] of inputs.entries()) expect(actual[index], write(input)).toBe(expected(input));
}

function many<T>(count: number, make: (dice: Dice) => T): T[] {
  const dice = diceOf(SEED);
  return Array.from({ length: count }, () => make(dice));
}

/** The number times 10^places, if that is whole and smaller than `bound`. */
function scaled(text: string, places: number, bound: bigint, isCut = false): bigint | undefined {
  const [digits, exponent = "0"] = text.toLowerCase().split("e");
  const [whole, fraction = ""] = digits.split(".");
  const shift = BigInt(places + Number(exponent) - fraction.length);
  const [top, bottom] = [BigInt(whole + fraction) * 10n ** (shift > 0 ? shift : 0n), 10n ** (shift < 0 ? -shift : 0n)];
  return (isCut || top % bottom === 0n) && top / bottom < bound && top / bottom > -bound ? top / bottom : undefined;
}

const NUMBERS = [
  ...many(3000, anyNumber),
  // Times as recorders and venues write them, and decimals that are padded or have an exponent.
  ...many(
    300,
    (dice) =>
      `${1_700_000_000 + dice(1e8)}${pick(dice, [".", ""])}${pick(dice, ["999999999", "000001000", dice(1e9)])}`,
  ),
  ...["1.500000000000000000", "-0.000100000000000000", "61685.9900000000000001", "1e3", "-2.5E+7", "5.0", "0e-30"],
];
const quoted = (text: string): string => `"${text}"`;

test.each([
  ["decimal", 12, String],
  ["decimalString", 12, quoted],
  ["cents", 10, String],
])("a %s is exact, or the line is invalid", (kind, places, write) => {
  holds(kind, NUMBERS, write, (text) => scaled(text, places, 10n ** 28n));
});

test.each([
  ["integer", 0, String],
  ["seconds", 6, String],
  ["millis", 3, String],
  ["millis", 3, quoted],
  ["nanos", -3, String],
  ["nanos", -3, quoted],
  ["millisOrMicros", 3, String],
])(
  "%s are exact up to 2^53, less a time's digits below the microsecond, or the line is invalid",
  (kind, places, write) => {
    holds(kind, NUMBERS, write, (text) => {
      const isMicros = kind === "millisOrMicros" && Number(text) >= 1e14;
      const value = scaled(text, isMicros ? 0 : places, 2n ** 53n, kind !== "integer");
      return value === undefined ? value : Number(value);
    });
  },
);

test.each([
  ["double", String],
  ["doubleString", quoted],
])("a %s is the one that JSON.parse gives", (kind, write) => {
  holds(kind, NUMBERS, write, (text) => (Number.isFinite(JSON.parse(text)) ? JSON.parse(text) : undefined));
});

test("a number in a string is the same where its layout first held other text", () => {
  holds("decimalString", ["none", ...NUMBERS], quoted, (text) =>
    text === "none" ? undefined : scaled(text, 12, 10n ** 28n),
  );
});

test("a string that is no number is never read as one", () => {
  const texts = [
    "1 ",
    " 1",
    "1.",
    "1e",
    "1e+",
    "-",
    ".",
    "--1",
    "+1",
    "0x10",
    "1,5",
    "1_0",
    "NaN",
    "Infinity",
    "1.2.3",
    "١",
  ];
  for (const [kind, seven] of Object.entries({ decimalString: 7n * 10n ** 12n, doubleString: 7, millis: 7000 })) {
    holds(kind, ["7", ...texts], quoted, (text) => (text === "7" ? seven : undefined));
  }
});

test("a time in any zone is exact to the microsecond", () => {
  const times = many(2000, (dice) => {
    const second = pick(dice, [dice(2 ** 32), 1_782_864_000 + dice(200_000), -dice(2 ** 30)]);
    const fraction = String(dice(1e9)).padStart(9, "0").slice(0, dice(10)).padEnd(dice(10), "0");
    const offset = pick(dice, [0, 0, 60 * (dice(2879) - 1439)]);
    const clock = (seconds: number): string => new Date(1000 * seconds).toISOString();
    const zone = offset ? (offset < 0 ? "-" : "+") + clock(Math.abs(offset)).slice(11, 16) : "Z";
    const micros = second * 1e6 + Number(fraction.padEnd(6, "0").slice(0, 6));
    return { text: `"${clock(second + offset).slice(0, 19)}${fraction && "."}${fraction}${zone}"`, micros };
  });
  holds(
    "isoTime",
    times,
    ({ text }) => text,
    ({ micros }) => micros,
  );
});

test("a time that no calendar has, or that has no zone, is invalid", () => {
  const dates = ["2026-02-29", "2026-04-31", "2026-13-01", "2026-00-10", "2026/07/01", "9999-01-01"];
  const clocks = ["24:00:00Z", "00:60:00Z", "00:00:61Z", "00:00:00", "00:00:00.Z", "00:00:00+24:00", "00:00:00Zx"];
  const texts = [...dates.map((date) => `${date}T00:00:00Z`), ...clocks.map((clock) => `2026-07-01T${clock}`)];
  holds("isoTime", texts, quoted, () => undefined);
  expect(read("isoTime", ['"2028-02-29T00:00:00Z"'])).toEqual([Date.UTC(2028, 1, 29) * 1000]);
});

test.each(["name", "text"])("a %s is the string that JSON.parse gives", (kind) => {
  const texts = many(1000, (dice) => restyled(pick(dice, [anyText, anyNumber])(dice), dice));
  holds(kind, texts, String, (text) => JSON.parse(text) || undefined);
});

test.each(["name", "text"])("a %s with half a surrogate pair has no UTF-8 form, and is invalid", (kind) => {
  expect(read(kind, ['"a\\ud83d"', '"\\ude00"', '"\\ud83d\\ude00"'])).toEqual([undefined, undefined, "😀"]);
});

test("a value that is kept as JSON keeps every digit", () => {
  const texts = many(1000, (dice) => restyled(new Map([["kept", anyValue(dice)]]), dice));
  expect(read("json", texts).map(parseExactly)).toEqual(texts.map(parseExactly));
});

// Odd multiples of half the spacing of doubles, which a parser must round to even, and their neighbours.
const TIES = many(300, (dice) => (2n ** 53n + 2n * BigInt(dice(2 ** 30)) + 1n) * pick(dice, [1n, 4n, 5n]));
const LONG = [
  ...many(6000, (dice) => String((dice(2 ** 30) / (1 + dice(2 ** 30)) - 0.3) * 10 ** (dice(40) - 24))),
  ...TIES.flatMap((tie) => [`${tie}`, `${tie}e-1`, `${tie}01e-3`, `${tie - 1n}99e-3`, `-${tie}000e-8`]),
  ...["99999999999999.999999", "100000000000000.000001", "-123456700.000000000000", "12345699.999999999999"],
];

test("a number of 16 digits or more is the nearest double, or an exact decimal", () => {
  holds("double", LONG, String, Number);
  holds("decimal", LONG, String, (text) => scaled(text, 12, 10n ** 28n));
});

test("generated code reads doubles as they are printed, and leaves what is no number to the plain path", () => {
  const printed = many(5000, (dice) => `${pick(dice, ["", "-"])}${dice(1e9) / (1 + dice(1e9)) / 10 ** dice(12)}`);
  const odd = [
    "0",
    "-0.0",
    "-0e-7",
    "1E-5",
    "1e-05",
    "2.5e-123",
    "1e+3",
    "1e3",
    "9007199254740993",
    `0.${"3".repeat(40)}`,
  ];
  const broken = ["1e-", "1e", "1.e-5", "1e-x", "01e-5", "-", "1e--5"];
  // Each is the first of its kind that the function meets.
  for (const last of [...odd, ...broken]) {
    const texts = [...printed.slice(0, last === "0" ? undefined : 40), last];
    holds("double", texts, String, (text) => (broken.includes(text) ? undefined : JSON.parse(text)));
  }
});

test("a bad message leaves the same names behind, however often its layout has been seen", () => {
  const instrument = wire.required(wire.name("name"));
  const price = wire.required(wire.decimalString("price"));
  const bids = wire.required(wire.levels("bids", [wire.decimalString("price")], [wire.decimalString("price")]));
  const messages = [
    data("trade", "trades", { fields: { price, instrument } }),
    data("book", "book", { fields: { bids, instrument } }),
  ];
  const lines = ["a", "b", "c", "d", "e"].flatMap((name) => [
    `{"type":"trade","price":"bad","name":"trade ${name}"}`,
    `{"type":"book","bids":[{"price":"bad"}],"name":"book ${name}"}`,
  ]);
  const namesAfter = (uses) => openDecoder({ ...probe, messages }, uses)(lines).totals;
  expect(namesAfter(2)).toBe(namesAfter(Number.POSITIVE_INFINITY));
});
