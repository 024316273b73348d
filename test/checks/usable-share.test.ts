import { expect, test } from "vitest";
import { archive } from "../../shared/sample/archive.js";
import { recorded, sampleEvents } from "../../shared/sample/day.js";
import { DATE, DAY_START } from "../support/dataset.js";
import { tempFolder } from "../support/folder.js";
import { judgePaths, resultOf } from "../support/judge.js";

const options = { feed: "kalshi", date: DATE, lines: 3000, instruments: 2 } as const;
const NOON = DAY_START + 43_200_000;

/** A day whose connection is made anew at noon, with the events that `keep` lets through. */
async function shareOf(keep: (event) => boolean) {
  const events = sampleEvents(options);
  const at = events.findIndex(({ ms }) => ms > NOON);
  const { listing } = events[0];
  const connect = { kind: "connect", listing, listings: [listing], ms: events[at].ms };
  const lines = recorded(events.toSpliced(at, 0, connect).filter(keep), options);
  const report = await judgePaths(archive(lines, { ...options, root: tempFolder() }));
  return { status: resultOf(report, "usable_share").status, ...report.usable };
}

test("books that go on after a reconnect with no snapshot are unusable, and the trades are not", async () => {
  const { status, book, trades } = await shareOf(() => true);
  expect(status).toBe("warn");
  expect(book).toBeCloseTo(0.5, 2);
  expect(trades).toBeGreaterThan(0.99);
});

test("a market that ends before a reconnect costs nothing", async () => {
  const other = (event) => event.listing.index === 1 && !event.bids;
  expect((await shareOf((event) => event.ms <= NOON || event.kind === "connect" || other(event))).book).toBeLessThan(
    0.8,
  );
  const ended = await shareOf(
    (event) => (event.listing.index === 0 && event.ms <= NOON) || event.kind === "connect" || other(event),
  );
  expect(ended.book).toBeGreaterThan(0.99);
});
