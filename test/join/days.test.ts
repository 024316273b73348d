import { describe, expect, it } from "vitest";
import { locate } from "../../shared/platform/locate.js";
import { Workers } from "../../shared/platform/threads/workers.js";
import { isoMicros } from "../../shared/sample/text.js";
import { renumbered } from "../sample/day.js";
import { configOf, findings, judgePaths } from "../support/judge.js";
import { expectReadersAgree } from "../truth/readers.js";
import { at, Hosts, without } from "./hosts.js";

async function wholeMarket(options = {}) {
  const whole = new Hosts(options, []).record("main");
  await whole.run();
  return whole.market();
}

describe("a joined day", () => {
  it.each(["kalshi", "kraken", "kraken-futures", "polymarket"])("of %s has what its first host lost", async (feed) => {
    const hosts = new Hosts({ feed });
    hosts.record("main", without(hosts.lines, 6, 12)).record("spare");
    const { state, report, datasets } = await hosts.run();
    expect([state.state, datasets.length, findings(report), report.incidents]).toEqual(["promoted", 1, {}, []]);
    expect(await hosts.market()).toEqual(await wholeMarket({ feed }));
    const [{ first }] = await hosts.select(
      "epoch_ms(min(ts_start))::double as first",
      "splices",
      "where affects = 'trades'",
    );
    expect(Math.abs(first - at(6))).toBeLessThan(15 * 60_000);
  });

  it("asks the second standby where the first is not sound, and keeps an incident where none is", async () => {
    const hosts = new Hosts({}, ["spare", "third"]);
    const { lines } = hosts;
    hosts.record("main", without(lines, 6, 12)).record("spare", without(lines, 8, 12));
    const { report } = await hosts.record("third", without(lines, 11, 12)).run();
    const hours = ({ ts_start, ts_end }) => [ts_start, ts_end].map((us) => Math.round((us / 1000 - at(0)) / 3_600_000));
    expect(report.incidents.filter(({ instrument }) => instrument === null).map(hours)).toEqual([[11, 12]]);
    const filled = await hosts.select("distinct recording", "splices", "where affects = 'trades' order by all");
    expect(filled).toEqual([{ recording: "spare" }, { recording: "third" }]);
  });

  it("keeps each host's receive times, and says how far apart they are", async () => {
    const hosts = new Hosts();
    const { standby } = await hosts
      .record("main", without(hosts.lines, 6, 12))
      .record("spare")
      .run();
    const delays = await hosts.select(
      "distinct (epoch_ms(ts_recv) - epoch_ms(ts_event))::int as ms",
      "trades",
      "where not is_snapshot order by all",
    );
    expect(delays).toEqual([{ ms: 40 }, { ms: 70 }]);
    expect(standby.detail).toMatch(/spare filled .* hears the venue 30 ms later; two recordings confirm/);
  });

  it("takes a trade that the first recording lost with no trace", async () => {
    const hosts = new Hosts({ feed: "polymarket" });
    const lost = hosts.lines.filter(({ type }) => type === "last_trade_price")[20];
    await hosts
      .record("main", renumbered(hosts.lines.filter((line) => line !== lost)))
      .record("spare")
      .run();
    expect((await hosts.market()).trades).toEqual((await wholeMarket({ feed: "polymarket" })).trades);
  });

  it("has a trade once that the hosts heard on either side of midnight", async () => {
    const hosts = new Hosts({ days: 2, lines: 4000 });
    const last = hosts.lines.findLast(({ ms, type }) => ms < at(24) && type === "trade");
    const late = hosts.lines.map((line) =>
      line.ms >= last.ms && line.ms < at(24) ? { ...line, latency: at(24) - line.ms } : line,
    );
    await hosts.record("main").record("spare", late).run();
    expect((await hosts.market()).trades).toEqual((await wholeMarket({ days: 2, lines: 4000 })).trades);
  });

  it("keeps an incident where the standby that filled a hole turns out, the next day, to have been down", async () => {
    const hosts = new Hosts({ days: 2, lines: 4000 });
    const last = hosts.lines.findLastIndex(({ ms }) => ms < at(24));
    const lost = hosts.lines[last - 1];
    hosts.record("main", hosts.lines.toSpliced(last - 1, 1)).record("spare", hosts.lines.toSpliced(last - 1, 9));
    await hosts.run();
    const covering = `where instrument is null and epoch_ms(ts_start) <= ${lost.ms} and ${lost.ms} <= epoch_ms(ts_end)`;
    expect(await hosts.select("count(*)::int as n", "incidents", covering)).toEqual([{ n: 1 }]);
  });

  it("does not compare two untrusted books at a time after midnight", async () => {
    const hosts = new Hosts({ feed: "kalshi" });
    const last = hosts.lines.findLastIndex(({ type }) => type === "orderbook_delta");
    const { text, ms } = hosts.lines[last];
    const lines = [
      ...hosts.lines.slice(0, last),
      { ...hosts.lines[last], text: text.replace(`${ms}`, `${at(24) + 5}`), ms: at(24) - 99 },
    ];
    const { standby } = await hosts
      .record("main", without(lines, 6, 7))
      .record("spare", without(lines, 22, 23))
      .run();
    expect([lines[last].text === text, standby.metrics.differences]).toEqual([false, 0]);
  });

  it("is the same through each view, both exports and the library", async () => {
    const hosts = new Hosts();
    await hosts
      .record("main", without(hosts.lines, 6, 12))
      .record("spare", without(hosts.lines, 11, 13))
      .run();
    const { cleanBooks, soundBooks } = await expectReadersAgree(hosts.canonical);
    expect(cleanBooks).toBeGreaterThan(0.7 * soundBooks);
  });

  it("keeps a book's tops in order of receive time when the standby's clock is behind", async () => {
    const hosts = new Hosts({ instruments: 1, bookShare: 0.9 });
    const first = hosts.lines.findIndex(({ ms }) => ms > at(6));
    // A burst, in which a second of clock is many updates.
    const burst = hosts.lines.map((line, index) => {
      if (Math.abs(index - first) > 40) return line;
      const ms = hosts.lines[first - 40].ms + 10 * (index - first + 40);
      return { ...line, ms, text: line.text.replace(/(?<="timestamp":")[^"]+/g, isoMicros(ms)) };
    });
    hosts.record("main", burst.toSpliced(first, 10)).record(
      "spare",
      burst.map((line) => ({ ...line, latency: -2000 })),
    );
    await hosts.run();
    const times = async (table: string) =>
      (await hosts.select("epoch_ms(ts_recv)::double as ms", table, "order by source_line, item")).map(({ ms }) => ms);
    const goesBack = (all: number[]) => all.some((ms, row) => ms < all[row - 1]);
    expect([goesBack(await times("book")), goesBack(await times("tops"))]).toEqual([true, false]);
  });

  it("is what check judges, and locate finds each row's raw line", async () => {
    const hosts = new Hosts();
    const { report } = await hosts
      .record("main", without(hosts.lines, 6, 12))
      .record("spare")
      .run();
    const checked = await judgePaths(hosts.folder("main"), { config: hosts.config });
    expect([checked.status, checked.rows.trades, checked.rows.book]).toEqual([
      "pass",
      report.rows.trades,
      report.rows.book,
    ]);
    expect((await judgePaths(hosts.folder("main"))).status).toBe("fail");

    const rows = await hosts.select("source_line::double as line, epoch_us(ts_recv)::text as received", "trades");
    const find = async (config) =>
      locate(
        hosts.folder("main"),
        rows.map(({ line }) => line),
        { config: await configOf(config), workers: new Workers(0) },
      );
    const found = await find(hosts.config);
    for (const { line, received } of rows)
      expect(found.find(({ source_line }) => source_line === line).text).toContain(received);
    expect(new Set(found.map(({ recording }) => recording))).toEqual(new Set([undefined, "spare"]));
    await expect(find({})).rejects.toThrow("give the --config that names its standbys");
  });
});
