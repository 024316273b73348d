import { beforeAll, describe, expect, test } from "vitest";
import { MARKET_TABLES } from "../../shared/model/tables.js";
import { DATE, DAY_START, stamp } from "../support/dataset.js";
import { query, tableGlob } from "../support/duckdb.js";
import { judgeLines, resultOf } from "../support/judge.js";
import { promoteUnjudged } from "../support/unjudged.js";
import { SHAPES } from "./shapes/index.js";

/** A table as DuckDB reads it, in the form that the shapes use. */
async function readTable(canonical: string, table: string) {
  const from = `(select * exclude (feed, stream, date) from ${tableGlob(canonical, table)})`;
  const columns = await query(`describe ${from}`);
  const shown = (value, type) => {
    if (type.startsWith("DECIMAL")) return value.replace(/\.?0+$/, "").replace(/^(-?)\./, "$10.") || "0";
    if (type.startsWith("TIMESTAMP")) return value.replace(`${DATE} `, "").replace("+00", "");
    return type === "BIGINT" ? Number(value) : value;
  };
  return (await query(`from ${from}`)).map((row) =>
    Object.fromEntries(
      columns.flatMap(({ column_name: name, column_type: type }) =>
        row[name] === null ? [] : [[name, shown(row[name], type)]],
      ),
    ),
  );
}

const withoutNulls = (row: object) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));

describe.each(Object.entries(SHAPES))("%s", (feed, shapes) => {
  const lines = shapes.map(({ line }, index) => stamp(line, 100 + index, DAY_START + 301_000));
  const tables = {};
  beforeAll(async () => {
    const canonical = await promoteUnjudged({ feed, lines });
    for (const table of [...MARKET_TABLES, "excluded"]) tables[table] = await readTable(canonical, table);
  });

  test.each(shapes.map((shape, index) => [shape.name, shape, index]))("%s", (_name, shape, index) => {
    const place = { source_line: index + 1, recorder_seq: 100 + index, ts_recv: "00:05:01" };
    for (const table of MARKET_TABLES) {
      const rows = tables[table].filter(({ source_line }) => source_line === index + 1);
      const expected = (shape[table] ?? []).map((row) => ({ ...withoutNulls(row), ...place }));
      expect(
        rows.map(({ item, ...row }) => row),
        table,
      ).toEqual(expected);
      const items = rows.map(({ item }) => item);
      if (shape.excluded) expect(items).toEqual([...new Set(items)].sort());
      else expect(items).toEqual([...rows.keys()]);
    }

    const excluded = tables.excluded.filter(({ line }) => line === index + 1);
    expect(excluded.map(({ reason }) => reason)).toEqual(
      (shape.excluded ?? []).map((why) => expect.stringMatching(why)),
    );
    for (const { file, reason, text } of excluded) {
      expect([file, reason.split(":")[0]]).toEqual(["0000.jsonl.gz", shape.class]);
      expect(lines[index]).toContain(text);
    }
  });

  test("each line has its class, and no shape that the venue sends has an undeclared field", async () => {
    const { lines: ledger } = await judgeLines(feed, lines);
    for (const name of ["control", "other", "invalid", "unknown"]) {
      expect(ledger[name], name).toBe(shapes.filter((shape) => shape.class === name).length);
    }
    const sound = lines.filter((_, index) => shapes[index].class !== "invalid");
    expect(resultOf(await judgeLines(feed, sound), "schema")).toMatchObject({ status: "pass" });
  });
});
