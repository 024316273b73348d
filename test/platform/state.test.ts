import { randomUUID } from "node:crypto";
import { beforeEach, describe, expect, it } from "vitest";
import { ConflictError } from "../../shared/base/errors.js";
import { stateOf } from "../support/states.js";
import { ADAPTERS, usePlatform } from "./adapters.js";

const event = (reason) => ({
  state: "discovered" as const,
  at: "2026-07-02T00:00:00Z",
  actor: "a",
  reason,
  revision: 1,
});

describe.each(ADAPTERS)("state, %s", (_, open) => {
  const platform = usePlatform(open);
  let feed: string;
  let id: string;
  beforeEach(() => {
    feed = randomUUID();
    id = `${feed}/main/2026-07-01`;
  });

  it.each(["main", "a.b `c` é", "%2F", "__x__"])("gives back what was put for the stream %s", async (stream) => {
    const state = stateOf(`${feed}/${stream}/2026-07-01`, { listing: "abc", reason: "a\nb \u0000 \ud800" });
    await platform.state.put(state, [event("first")]);
    expect(await platform.state.get(state.id)).toEqual(state);
    expect(await platform.state.history(state.id)).toEqual([event("first")]);
    expect((await platform.state.summaries()).get(state.id)?.listing).toBe("abc");
  });

  it.each(["no/such/2026-07-01", "..", "__x__", "", "9".repeat(2000)])(
    "knows nothing of unknown id %#",
    async (unknown) => {
      expect(await platform.state.get(unknown)).toBeUndefined();
      expect(await platform.state.history(unknown)).toEqual([]);
    },
  );

  it("takes only the next version, and stores nothing of any other", async () => {
    const { state } = platform;
    await expect(state.put(stateOf(id, { version: 2 }), [event("early")])).rejects.toThrow(ConflictError);
    await state.put(stateOf(id, { listing: "kept" }), [event("first")]);
    for (const version of [1, 3]) {
      await expect(state.put(stateOf(id, { version, listing: "lost" }), [event("no")])).rejects.toThrow(ConflictError);
    }
    expect(await state.get(id)).toMatchObject({ version: 1, listing: "kept" });
    expect(await state.history(id)).toEqual([event("first")]);
    expect((await state.summaries()).get(id)?.listing).toBe("kept");
  });

  it("lets one of ten rivals write", async () => {
    const rivals = Array.from({ length: 10 }, (_, n) => String(n));
    const tries = await Promise.allSettled(
      rivals.map((n) => platform.state.put(stateOf(id, { reason: n }), [event(n)])),
    );
    const winners = rivals.filter((n) => tries[n].status === "fulfilled");
    expect(winners).toEqual([(await platform.state.get(id)).reason]);
    expect(await platform.state.history(id)).toEqual(winners.map(event));
    expect(tries.filter((one) => one.status === "rejected" && one.reason instanceof ConflictError)).toHaveLength(9);
  });

  it("keeps history in order past ten versions and ten events", async () => {
    const events = [];
    for (let version = 1; version <= 11; version++) {
      const added = Array.from({ length: version === 2 ? 11 : version % 2 }, (_, n) => event(`${version}.${n}`));
      await platform.state.put(stateOf(id, { version }), added);
      events.push(...added);
    }
    expect(await platform.state.history(id)).toEqual(events);
  });

  it("has every dataset's newest listing", async () => {
    const ids = Array.from({ length: 40 }, (_, n) => `${feed}/s${n}/2026-07-01`);
    await Promise.all(ids.map((each) => platform.state.put(stateOf(each, { listing: each }), [])));
    await platform.state.put(stateOf(ids[0], { version: 2, listing: "changed" }), []);
    const listings = await platform.state.summaries();
    expect(ids.map((each) => listings.get(each)?.listing)).toEqual(["changed", ...ids.slice(1)]);
  });

  it("lists by every combination of filters, in order of id", async () => {
    const all = [
      stateOf(`${feed}/a-b/2026-07-02`, { state: "quarantined" }),
      stateOf(`${feed}/a/2026-07-01`, { state: "promoted" }),
      stateOf(`${feed}/a/2026-07-02`, { state: "incomplete", due_at: "2026-07-03T00:00:00Z" }),
      stateOf(`${feed}/a/2026-07-03`, { state: "promoted" }),
      stateOf(`${feed}x/a/2026-07-02`, { state: "validated", due_at: "2026-07-03T00:00:00Z" }),
    ];
    for (const state of all.toReversed()) await platform.state.put(state, []);
    const filters = [
      [{ states: ["promoted", "incomplete"] }, [1, 2, 3]],
      [{ feed }, [0, 1, 2, 3]],
      [{ from: "2026-07-02" }, [0, 2, 3, 4]],
      [{ to: "2026-07-02" }, [0, 1, 2, 4]],
      [{ pending: true }, [2, 4]],
    ] as const;
    for (let chosen = 0; chosen < 2 ** filters.length; chosen++) {
      const some = filters.filter((_, bit) => (chosen >> bit) & 1);
      const found = await platform.state.list(Object.assign({}, ...some.map(([filter]) => filter)));
      const expected = all.filter((_, n) => some.every(([, kept]) => kept.includes(n)));
      expect(found.filter((state) => state.id.startsWith(feed))).toEqual(expected);
    }
    expect(await platform.state.list({ states: [] })).toEqual([]);
  });
});
