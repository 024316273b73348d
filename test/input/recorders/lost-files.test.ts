import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { judge } from "../../../shared/index.js";
import { DAY_START } from "../../support/dataset.js";
import { futuresTrades } from "../../support/trades.js";
import { DATES, desk } from "./desk.js";
import { textOf, written } from "./forms.js";

const HOUR_MS = 3_600_000;
/** Two days of two symbols, in files of four hours each. Only the first symbol loses any. */
const TRADES = futuresTrades(2880, 2880);
const FILES = 12;
const scrambled = (at: number): number => (at < 6 ? [4, 1, 0, 5, 3, 2][at] : at);

it.each([
  ["count up", (at: number) => at + 1],
  ["count down", (at: number) => FILES - at],
  ["are in no order", scrambled],
])("a file with no readable line is a loss where it lay, if the names %s", async (names, numberOf) => {
  // The files on either side of midnight are placed by their names alone.
  for (const lost of [[2], [1, 3], ...(numberOf === scrambled ? [] : [[5], [6]])]) {
    const { save, run, folder } = desk();
    for (let at = 0; at < FILES; at++) {
      const text = textOf(written(TRADES.slice(240 * at, 240 * (at + 1))));
      save(`a.log.${numberOf(at)}.gz`, lost.includes(at) ? gzipSync(text).fill(255, 10) : gzipSync(text));
      save(`b.log.${numberOf(at)}.gz`, gzipSync(text.replaceAll("PF_", "PI_")));
    }
    await run();
    const days = await Promise.all(DATES.slice(0, 2).map((date) => judge(folder(date))));
    const damage = days.flatMap(({ incidents }) => incidents).filter(({ cause }) => cause === "damage");
    const isLost = (hour: number): boolean => {
      const time = (DAY_START + hour * HOUR_MS) * 1000;
      return damage.some(({ ts_start, ts_end }) => ts_start <= time && time <= ts_end);
    };
    const hours = lost.flatMap((at) => [4 * at + 0.01, 4 * at + 2, 4 * at + 3.99]);
    expect(hours.filter(isLost), `${names}, ${lost}`).toEqual(hours);
    expect([isLost(2), isLost(46)]).toEqual([false, false]);
  }
});

it.each([
  ["one for each symbol", { btc: [0, 6], eth: [0, 6] }, "eth", [1, 13, 23]],
  ["one for each symbol, named by its start", { btc: [0, 5], "eth-2026-06-30": [0, 6] }, "eth-2026-06-30", [1, 13, 23]],
  ["one of zeros in a series", { a1: [0, 2], a2: [2, 4], a3: [4, 6] }, "a2", [13]],
  ["one for each connection", { conn1: [0, 6], conn2: [0, 6] }, "conn2", [1, 13, 23]],
  ["one for each date", { "2026-07-01": [0, 6], "2026-07-02": [6, 12] }, "2026-07-02", []],
  [
    "a series for each connection",
    Object.fromEntries([1, 2].flatMap((n) => [0, 2, 4].map((at) => [`conn${n}-${at}`, [at, at + 2]]))),
    "conn2-2",
    [13],
  ],
])("an unreadable file lies beside the others or after them, if there is %s", async (_, files, lost, hours) => {
  const { save, run, folder } = desk();
  for (const [name, [from, to]] of Object.entries(files)) {
    const text = textOf(written(TRADES.slice(240 * from, 240 * to)));
    const bytes = gzipSync(name.startsWith("conn2") ? text.replaceAll("PF_", "PI_") : text);
    save(`${name}.jsonl.gz`, name !== lost ? bytes : lost === "a2" ? bytes.fill(0) : bytes.fill(255, 10));
  }
  await run();
  const damage = (await judge(folder(DATES[0]))).incidents.filter(({ cause }) => cause === "damage");
  const isLost = (hour: number): boolean => {
    const time = (DAY_START + hour * HOUR_MS) * 1000;
    return damage.some(({ ts_start, ts_end }) => ts_start <= time && time <= ts_end);
  };
  expect([1, 13, 23].filter(isLost)).toEqual(hours);
});
