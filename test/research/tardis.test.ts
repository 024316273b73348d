import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync, inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { Buffers } from "../../shared/research/export/buffers.js";
import { madeUpDays } from "./market.js";
import { exported, publish, trade } from "./store.js";

/** The rows after the first four cells, each with its two times. */
function rowsOf(out, type, instrument) {
  const path = join(out, `kalshi_${type}_2026-07-01_${instrument}.csv.gz`);
  if (!existsSync(path)) return [];
  const [header, ...rows] = gunzipSync(readFileSync(path))
    .toString()
    .split("\n")
    .slice(0, -1)
    .map((line) => line.split(","));
  return rows.map((cells) => {
    expect([cells.length, ...cells.slice(0, 2)]).toEqual([header.length, "kalshi", instrument]);
    return Object.fromEntries(header.map((name, n) => [name, cells[n]]).slice(2));
  });
}

const timesOf = ({ ts_event, ts_recv }) => ({ timestamp: `${ts_event ?? ts_recv}`, local_timestamp: `${ts_recv}` });

function topRows(books, depth, cellsOf) {
  const cells = books.map((book) =>
    Object.assign(
      {},
      ...Array.from({ length: depth }, (_, n) => cellsOf(n, book.asks[n] ?? ["", ""], book.bids[n] ?? ["", ""])),
    ),
  );
  return books.flatMap((book, n) =>
    isDeepStrictEqual(cells[n], cells[n - 1]) ? [] : { ...timesOf(book), ...cells[n] },
  );
}

test("every type of file gives the true trades and books", async () => {
  for (const { tables, events, partRows } of madeUpDays(12)) {
    const { out } = await exported(await publish(tables, { partRows }));
    for (const name of ["A", "B"]) {
      const [trades, books] = ["trade", "book"].map((kind) =>
        events.filter((one) => one.type === kind && one.instrument === name),
      );
      expect(rowsOf(out, "trades", name)).toEqual(
        trades.map((one) => ({
          ...timesOf(one),
          id: one.trade_id,
          side: one.side ?? "unknown",
          price: one.price,
          amount: one.size,
        })),
      );
      expect(rowsOf(out, "quotes", name)).toEqual(
        topRows(books, 1, (_, [ask_price, ask_amount], [bid_price, bid_amount]) => ({
          ask_amount,
          ask_price,
          bid_price,
          bid_amount,
        })),
      );
      for (const depth of [5, 25]) {
        const cellsOf = (n, ask, bid) => ({
          ...{ [`asks[${n}].price`]: ask[0], [`asks[${n}].amount`]: ask[1] },
          ...{ [`bids[${n}].price`]: bid[0], [`bids[${n}].amount`]: bid[1] },
        });
        expect(rowsOf(out, `book_snapshot_${depth}`, name)).toEqual(topRows(books, depth, cellsOf));
      }

      const changes = rowsOf(out, "incremental_book_L2", name);
      const opening = books.length > 0 ? books[0].bids.length + books[0].asks.length : 0;
      expect(changes.map(({ is_snapshot }) => is_snapshot)).toEqual(changes.map((_, n) => `${n < opening}`));
      const rebuilt = { bid: new Map(), ask: new Map() };
      for (const book of books.filter((one, n) => one.ts_recv !== books[n + 1]?.ts_recv)) {
        while (Number(changes[0]?.local_timestamp) <= book.ts_recv) {
          const { side, price, amount } = changes.shift();
          if (amount === "0") rebuilt[side].delete(price);
          else rebuilt[side].set(price, amount);
        }
        expect(rebuilt).toEqual({ bid: new Map(book.bids), ask: new Map(book.asks) });
      }
      expect(changes).toEqual([]);
    }
  }
});

test("a long file is one gzip member, and its local times never go back", async () => {
  const trades = Array.from({ length: 20_000 }, (_, n) =>
    trade(n + 1, { price: n, ts_recv: n % 2 ? null : 1e15 + n, ts_event: 1e15 - n }),
  );
  const { out } = await exported(await publish({ trades }, { partRows: 9000 }), { types: ["trades"] });
  const file = readFileSync(join(out, "kalshi_trades_2026-07-01_A.csv.gz"));
  const lines = inflateRawSync(file.subarray(10)).toString().split("\n");
  expect(gunzipSync(file).toString().split("\n").slice(1, -1)).toEqual(lines.slice(1, -1));
  expect(lines.slice(1, -1)).toEqual(trades.map((_, n) => `kalshi,A,${1e15 - n},${1e15 + n - (n % 2)},,buy,${n},1`));
});

test("the buffers of many files stay within one limit, and lose nothing", () => {
  const buffers = new Buffers();
  let passed = 0;
  const files = Array.from({ length: 400 }, () =>
    buffers.open(({ length }) => {
      passed += length;
    }),
  );
  for (let round = 0; round < 30; round++) {
    for (const file of files) {
      file.reserve(10_000);
      file.length += 10_000;
    }
    buffers.trim();
    expect(files.reduce((sum, { bytes }) => sum + bytes.length, 0)).toBeLessThanOrEqual(2 ** 25);
  }
  buffers.flush();
  expect([passed, buffers.held]).toEqual([400 * 30 * 10_000, 0]);
});
