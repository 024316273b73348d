import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unpack } from "../../shared/model/columns/rows.js";
import { CANONICAL_TABLES, TABLE_NAMES } from "../../shared/model/tables.js";
import { parquetEngine } from "../../shared/parquet/read/engine.js";
import { inspectParquet } from "../../shared/parquet/read/inspect.js";
import { readPart } from "../../shared/parquet/read/part.js";
import { encodePart } from "../../shared/parquet/write/encoded-part.js";
import { writeParquet } from "../../shared/parquet/write/file.js";
import { query } from "../support/duckdb.js";
import { tempFolder } from "../support/folder.js";
import { fileOf, rowsOf } from "./parts.js";

const AS_TEXT = { time: (column) => `epoch_us(${column})::varchar`, decimal: (c) => `replace(${c}::varchar, '.', '')` };
const FROM_TEXT = { time: Number, integer: Number, index: Number, double: Number, decimal: BigInt, flag: JSON.parse };

/** Writes a part, and holds it against both the gate's reader and DuckDB. */
async function expectRoundTrip(folder, table, columns) {
  const { bytes, digest } = await fileOf(table, columns);
  const rows = Object.values(columns)[0].length;
  expect(inspectParquet(bytes)).toMatchObject({ rows, digest, table });
  const [part, written] = [readPart(bytes), rowsOf(table, columns)];
  expect(part).toMatchObject({ table, names: written.names });
  const [got, wanted] = [part, written].map((each) => unpack(CANONICAL_TABLES[table], each.rows));
  for (const name in wanted) expect(isDeepStrictEqual(got[name], wanted[name]), name).toBe(true);

  const path = join(folder, `${digest}.parquet`);
  writeFileSync(path, bytes);
  const kinds = Object.entries(CANONICAL_TABLES[table]);
  const selected = kinds.map(([name, kind]) => `${AS_TEXT[kind]?.(`"${name}"`) ?? `"${name}"::varchar`} as "${name}"`);
  const read = await query(`select ${selected} from '${path}'`);
  for (const [name, kind] of kinds) {
    const values = read.map((row) => (row[name] === null ? null : (FROM_TEXT[kind] ?? String)(row[name])));
    expect(values, name).toEqual(columns[name] ?? Array(rows).fill(null));
  }
}

const SAFE = Number.MAX_SAFE_INTEGER;
const LARGEST = 10n ** 28n - 1n;
const text = fc.string({ unit: "grapheme", minLength: 1 });
const near = (middle, reach) => fc.integer({ min: -reach, max: reach }).map((step) => middle + step);
/** Around the limits of one word and of two. */
const wholes = [
  fc.maxSafeInteger(),
  near(SAFE - 9, 9),
  near(-(2 ** 32), 99),
  near(2 ** 50, 2 ** 30),
  near(0, 2 ** 31 - 1),
];
const VALUES = {
  decimal: [LARGEST, 10n ** 22n, 10n ** 19n, 10n ** 16n, 10n ** 14n].flatMap((max) => [
    fc.bigInt({ min: -max, max }),
    fc.bigInt({ min: 0n, max }),
    ...[10n ** 4n, 10n ** 10n].map((step) => fc.bigInt({ min: -max / step, max: max / step }).map((n) => n * step)),
  ]),
  time: wholes,
  integer: wholes,
  index: [fc.nat(), fc.nat(3)],
  double: [fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0)],
  flag: [fc.boolean()],
  name: [text],
  text: [text],
};

/** Values that vary or repeat, with few nulls, many or none. */
const columnOf = (kind, length) =>
  fc
    .tuple(fc.constantFrom(...(VALUES[kind] ?? [fc.constantFrom(...kind)])), fc.constantFrom(1, 3, 40, 0), fc.nat(2))
    .chain(([value, distinct, nulls]) =>
      (distinct ? fc.array(value, { minLength: distinct, maxLength: distinct }) : fc.constant([])).chain((pool) => {
        const drawn = distinct ? fc.constantFrom(...pool) : value;
        const cell = nulls ? fc.option(drawn, { freq: nulls === 1 ? 2 : 20 }) : drawn;
        return fc.array(cell, { minLength: length, maxLength: length });
      }),
    );

test.each(["trades", "quotes", "book"])("any values of %s come back as they went in", async (table) => {
  const folder = tempFolder();
  const columns = fc.constantFrom(1, 2, 8, 9, 33, 129, 130, 300).chain((length) => {
    const all = Object.entries(CANONICAL_TABLES[table]).map(([name, kind]) => [name, columnOf(kind, length)]);
    return fc.record(Object.fromEntries(all), { requiredKeys: ["instrument"] });
  });
  const property = fc.asyncProperty(columns, (drawn) => expectRoundTrip(folder, table, drawn));
  await fc.assert(property, { seed: 6, numRuns: 25, endOnFailure: true });
});

test("long columns come back: one that starts to vary late, one that starts to repeat, and runs of nulls", async () => {
  const column = (value) => Array.from({ length: 70_000 }, (_, row) => value(row));
  await expectRoundTrip(tempFolder(), "trades", {
    instrument: column((row) => `I${row}`),
    price: column((row) => BigInt(row < 9000 ? 1 : row) * 10n ** 13n),
    size: column((row) => BigInt(Math.min(row, 9000))),
    exchange_seq: column((row) => (row > 16_000 && row < 40_000 ? null : row)),
    ts_event: column((row) => (row % 2) * (2 ** 31 - 1)),
    ts_recv: column((row) => (row % 2) * 2 ** 31),
  });
});

test.each(TABLE_NAMES)("an empty file of %s has the table's columns", async (table) => {
  const { bytes, digest } = await fileOf(table, {});
  const columns = Object.keys(CANONICAL_TABLES[table]);
  expect(inspectParquet(bytes)).toMatchObject({ rows: 0, digest, table, columns });
  const path = join(tempFolder(), "empty.parquet");
  writeFileSync(path, bytes);
  expect(await query(`from '${path}'`)).toEqual([]);
  expect((await query(`describe from '${path}'`)).map(({ column_name }) => column_name)).toEqual(columns);
});

test("the footer has the range and the nulls of numbers and texts, however they are packed", async () => {
  const path = join(tempFolder(), "ranges.parquet");
  const columns = { recorder_seq: [5, null, -7], source_line: [2 ** 40, 3, 4], item: [1, 0, 2] };
  const others = { instrument: ["b", "é", "ab"], price: [2n ** 40n, -1n, 5n], trade_id: ["10", null, "1"] };
  writeFileSync(path, (await fileOf("trades", { ...columns, ...others })).bytes);
  const ranges = await query(`select stats_min_value a, stats_max_value b, stats_null_count::int n
    from parquet_metadata('${path}') where stats_min_value is not null`);
  expect(ranges.map(Object.values)).toEqual([
    ["ab", "é", 0],
    ["-7", "5", 1],
    ["3", "1099511627776", 0],
    ["0", "2", 0],
    ["-0.000000000001", "1.099511627776", 0],
    ["1", "10", 1],
  ]);
});

test("a file has only the encodings and pages that every reader knows", async () => {
  const path = join(tempFolder(), "encodings.parquet");
  const many = (value) => Array.from({ length: 100 }, (_, row) => value(row));
  const { bytes } = await fileOf("trades", {
    ...{ instrument: many(() => "a"), trade_id: many(String), price: many(BigInt), size: many(() => 1n) },
    ...{ ts_event: many(Number), item: many(Number), is_snapshot: many((row) => row % 3 === 0) },
  });
  writeFileSync(path, bytes);
  const chunks = await query(`select encodings, data_page_offset::int page from parquet_metadata('${path}')`);
  const encodings = new Set(chunks.flatMap((chunk) => chunk.encodings.split(", ")));
  expect(encodings).toEqual(new Set(["PLAIN", "RLE", "RLE_DICTIONARY"]));
  // A page's header starts with its type, which is 0 for a data page of version 1.
  expect(new Set(chunks.map(({ page }) => bytes[page + 1]))).toEqual(new Set([0]));
});

test("the digest changes with any value, its row or its column", async () => {
  const parts = [
    { price: [1n, null], instrument: ["a", "b"] },
    { price: [null, 1n], instrument: ["a", "b"] },
    { price: [2n, null], instrument: ["a", "b"] },
    { price: [1n + 2n ** 64n, null], instrument: ["a", "b"] },
    { price: [1n, 0n], instrument: ["a", "b"] },
    { size: [1n, null], instrument: ["a", "b"] },
    { price: [1n, null], instrument: ["b", "a"] },
    { price: [1n, null], instrument: ["a", "c"] },
  ];
  const digests = new Set();
  for (const columns of parts) digests.add((await fileOf("trades", columns)).digest);
  expect(digests.size).toBe(parts.length);
});

test("the reader's memory does not grow with the files that it reads", async () => {
  const detail = Array.from({ length: 3000 }, (_, n) => String(n).repeat(20));
  const { bytes } = await fileOf("incidents", { detail });
  function memoryAfter(files) {
    for (let n = 0; n < files; n++) expect(inspectParquet(bytes).rows).toBe(3000);
    return parquetEngine().wasmMemory().buffer.byteLength;
  }
  const warm = memoryAfter(10);
  expect(memoryAfter(60)).toBeLessThan(warm + 2 ** 21);
});

test.each(["trades", "quotes", "book"])(
  "a %s file of version 1 is read, and written again with its values",
  async (table) => {
    const day = "feed=kraken-futures/stream=promoted/date=2026-07-01";
    const old = fileURLToPath(
      new URL(`../fixtures/workspaces/0.2.0/workspace/canonical/${table}/${day}/part-00000.parquet`, import.meta.url),
    );
    const path = join(tempFolder(), "again.parquet");
    writeFileSync(path, writeParquet((await encodePart(readPart(readFileSync(old)))).bytes).bytes);
    const before = await query(`from read_parquet('${old}', hive_partitioning = false)`);
    expect(before.length).toBeGreaterThan(0);
    expect(await query(`from '${path}'`)).toMatchObject(before);
  },
);
