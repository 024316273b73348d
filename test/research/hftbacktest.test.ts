import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { SECOND } from "../../shared/base/time.js";
import { madeUpDays } from "./market.js";
import { exported, MIDNIGHT, publish, trade } from "./store.js";

const python = ["/usr/bin/python3", "python3"].find((path) => spawnSync(path, ["-c", "import numpy"]).status === 0);
const SCRIPT = fileURLToPath(new URL("read-npz.py", import.meta.url));

const readWithNumPy = (paths) => JSON.parse(execFileSync(python, [SCRIPT, ...paths], { maxBuffer: 2 ** 28 }));

async function npzOf(tables, options) {
  const { out, days } = await exported(await publish(tables, options), { format: "hftbacktest" });
  return { ...days[0], paths: days[0].files.map(({ name }) => join(out, name)) };
}

/** Doubles cannot tell apart the two prices that have 28 digits. */
const fitsDoubles = (row) => ({
  ...row,
  price: row.price?.replace(/^9007199254740993\.0+/, "900719925474099"),
});

describe.skipIf(!python)("NumPy", () => {
  test("finds the true trades and books on both clocks", async () => {
    const files = [];
    for (const { tables, events, partRows } of madeUpDays(9)) {
      const day = await npzOf({ ...tables, book: tables.book.map(fitsDoubles) }, { partRows });
      expect(day.local_shift_us).toBeLessThanOrEqual(40);
      for (const [n, { instrument }] of day.files.entries()) {
        files.push({
          path: day.paths[n],
          shift: day.local_shift_us,
          events: events.filter((one) => one.instrument === instrument),
        });
      }
    }
    const asDoubles = (levels) =>
      levels.map(([price, size]) => [
        Number(fitsDoubles({ price }).price),
        size.length > 20 ? expect.closeTo(Number(size), 2) : Number(size),
      ]);
    for (const [n, { exchange, local }] of readWithNumPy(files.map(({ path }) => path)).entries()) {
      const { events, shift } = files[n];
      const [trades, books] = ["trade", "book"].map((kind) => events.filter(({ type }) => type === kind));
      const tradesBy = (timeOf) => trades.map((one) => [timeOf(one), one.side, Number(one.price), Number(one.size)]);
      expect(exchange.trades).toEqual(tradesBy((one) => one.ts_event ?? one.ts_recv).sort(([a], [b]) => a - b));
      expect(local.trades.toSorted()).toEqual(tradesBy((one) => one.ts_recv + shift).sort());
      for (const book of books.filter((one, at) => one.ts_recv !== books[at + 1]?.ts_recv)) {
        const [, seen] = local.books.findLast(([time]) => time <= book.ts_recv + shift);
        expect(seen).toEqual([asDoubles(book.bids), asDoubles(book.asks)]);
      }
      expect(exchange.books.at(-1)?.[1]).toEqual(local.books.at(-1)?.[1]);
    }
  });

  test("finds a trade that came hours late in its place on each clock, and no block trade", async () => {
    const count = 20_000;
    const trades = Array.from({ length: count }, (_, n) =>
      trade(n + 1, { price: n, ts_event: MIDNIGHT + n * SECOND + 7, ts_recv: MIDNIGHT + n * SECOND }),
    );
    trades[19_000].ts_event = MIDNIGHT + 8;
    const day = await npzOf({ trades: [...trades, trade(count + 1, { trade_type: "block" })] });
    expect(day).toMatchObject({ local_shift_us: 7, off_book_trades: 1, files: [{ name: "kalshi_2026-07-01_A.npz" }] });
    const [{ rows, exchange, local }] = readWithNumPy(day.paths);
    const prices = [...trades.keys()];
    expect(rows).toBe(count + 1);
    expect(local.trades.map(([, , price]) => price)).toEqual(prices);
    expect(exchange.trades.map(([, , price]) => price)).toEqual([
      0,
      19_000,
      ...prices.filter((n) => n > 0 && n !== 19_000),
    ]);
  });
});
