import { rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { discover } from "../../functions/discover/discover.js";
import { STAGE_CODE } from "../../functions/stages.js";
import { needsAttention, reasonOf } from "../../shared/lifecycle/advice.js";
import { STAGES } from "../../shared/lifecycle/messages.js";
import { verifyDataset } from "../../shared/lifecycle/verify.js";
import { NOW } from "../support/dataset.js";
import { ID, openDesk } from "../support/desk.js";

afterEach(() => vi.restoreAllMocks());

const MESSAGE = { version: 1, id: ID, revision: 1 } as const;
const PROMOTED = ["discovered", "in_validation", "validated", "normalized", "promotable", "promoted"];

/** Makes the calls of one method fail whose arguments, as JSON, match. */
function breaking(owner, method, pattern = /./) {
  const real = owner[method].bind(owner);
  return vi.spyOn(owner, method).mockImplementation(async (...args) => {
    if (pattern.test(JSON.stringify(args.filter((arg) => typeof arg === "string"))))
      throw new Error("the disk is full");
    return real(...args);
  });
}

async function failRuns(desk, times) {
  for (let run = 0; run < times; run++) await expect(desk.run()).rejects.toThrow("the disk is full");
}

/** Five attempts are then enough to give up, however soon they come. */
const openImpatientDesk = () => openDesk({ config: { policy: { give_up_after_minutes: 0 } } });

async function discovered() {
  const desk = await openImpatientDesk();
  desk.record();
  await discover(desk.context, { root: desk.root });
  return desk;
}

test("stages that get every message twice and in any order do their work once", async () => {
  const desk = await discovered();
  const deliver = (stage) => STAGE_CODE[stage](desk.context, MESSAGE);
  desk.platform.exclusive = false;
  for (let round = 0; round < 3; round++) {
    for (const stage of STAGES.toReversed()) await Promise.all([deliver(stage), deliver(stage)]);
  }
  expect([await desk.history(), await desk.trades()]).toEqual([PROMOTED, 200]);
  const before = await desk.snapshot();
  for (const stage of STAGES) await deliver(stage);
  await STAGE_CODE.validate(desk.context, { ...MESSAGE, id: "no/such/2026-01-01" });
  expect(await desk.snapshot()).toEqual(before);
});

describe("a stage that keeps failing", () => {
  test.each([
    ["validate", "work", "write", /reports/],
    ["normalize", "work", "write", /\.staged/],
    ["promote", "canonical", "copy", /quotes/],
  ])(
    "%s quarantines the day at the fifth attempt, and a replay starts again",
    async (stage, store, method, pattern) => {
      const desk = await discovered();
      await desk.platform.bus.drain(1, async () => {});
      const fault = breaking(desk.platform[store], method, pattern);
      await failRuns(desk, 4);
      const failing = await desk.state();
      expect(reasonOf(failing)).toBe(`${stage} failed 4 times, last with: the disk is full`);
      expect(needsAttention(failing, desk.context.now())).toBe(true);

      const held = await desk.run();
      expect(held).toMatchObject({ state: "quarantined", held_by: [], reason: expect.stringContaining("5 times") });
      expect([await desk.platform.canonical.list(""), await desk.platform.work.list("staging")]).toEqual([[], []]);
      fault.mockRestore();
      expect(await desk.act("replay")).toMatchObject({ state: "promoted", revision: 1, attempts: 0, error: null });
    },
  );

  test("gives up only after an hour, and is tried again at ever longer intervals until it is cured", async () => {
    const desk = await openDesk();
    desk.record();
    const fault = breaking(desk.platform.work, "write", /\.staged/);
    const hoursOn = (hours) => new Date(Date.parse(NOW) + hours * 3_600_000).toISOString();
    await failRuns(desk, 8);
    expect(await desk.run(hoursOn(1))).toMatchObject({ state: "quarantined", due_at: hoursOn(2) });
    expect((await desk.run(hoursOn(1.5))).state).toBe("quarantined");
    desk.setClock(hoursOn(2));
    await failRuns(desk, 4);
    expect(await desk.run(hoursOn(3))).toMatchObject({ state: "quarantined", due_at: hoursOn(5) });
    fault.mockRestore();
    expect(await desk.run(hoursOn(5))).toMatchObject({ state: "promoted", revision: 1 });
  });

  test("gets its attempts back from a replay", async () => {
    const desk = await openDesk();
    desk.record();
    breaking(desk.platform.work, "write", /\.staged/);
    await failRuns(desk, 4);
    await expect(desk.act("replay")).rejects.toThrow("the disk is full");
    expect(await desk.state()).toMatchObject({ state: "validated", attempts: 1 });
  });

  test("puts the published revision back if it had begun to replace it", async () => {
    const desk = await openImpatientDesk();
    desk.record();
    await desk.run();
    desk.record({ trades: 300 });
    breaking(desk.platform.canonical, "copy", /"quotes.*-r2/);
    await failRuns(desk, 4);
    expect(await desk.trades()).toBe(300);
    const held = await desk.run();
    expect([held.state, held.intent, await desk.trades()]).toEqual(["quarantined", null, 200]);
    expect((await verifyDataset(desk.platform.canonical, held)).differences).toEqual([]);
  });

  test.each([
    ["replacing", /"quotes.*-r2/],
    ["archiving", /_archive.*quotes/],
  ])("puts it back though its record is damaged, after failing at %s", async (_, pattern) => {
    const desk = await openImpatientDesk();
    desk.record();
    await desk.run();
    truncateSync(join(desk.canonical, (await desk.platform.canonical.list("_records"))[0].name));
    desk.record({ trades: 300 });
    const fault = breaking(desk.platform.canonical, "copy", pattern);
    await failRuns(desk, 4);
    // The first try at putting it back stores its own plan, and then fails too.
    const second = breaking(desk.platform.canonical, "remove");
    const stray = "trades/feed=kraken-futures/stream=main/date=2026-07-01/part-00001.parquet";
    await desk.platform.canonical.write(stray, Buffer.of(1), null);
    await failRuns(desk, 1);
    second.mockRestore();
    const held = await desk.run();
    expect([held.state, held.intent, await desk.trades()]).toEqual(["quarantined", null, 200]);
    expect(await desk.platform.canonical.list("quotes")).toHaveLength(1);
    fault.mockRestore();
    expect([(await desk.act("replay")).state, await desk.trades()]).toEqual(["promoted", 300]);
  });

  test("never gives up a publish whose tables are whole, and needs no staging for it", async () => {
    const desk = await openImpatientDesk();
    desk.record();
    const fault = breaking(desk.platform.canonical, "write", /_records.*revision/);
    await failRuns(desk, 6);
    fault.mockRestore();
    rmSync(join(desk.workspace, "staging"), { recursive: true });
    expect((await desk.run()).state).toBe("promoted");
  });

  test("is counted when its staged rows are unreadable time after time, in place of a loop with no end", async () => {
    const desk = await openImpatientDesk();
    desk.record();
    const write = desk.platform.work.write.bind(desk.platform.work);
    vi.spyOn(desk.platform.work, "write").mockImplementation((name, bytes, generation) =>
      write(name, name.endsWith("parts.json") ? Buffer.from('{"format":2}') : bytes, generation),
    );
    await expect(desk.run()).rejects.toThrow("time after time");
    expect(await desk.state()).toMatchObject({ state: "validated", attempts: 1 });
  });

  test("never gives up a revoke", async () => {
    const desk = await openImpatientDesk();
    desk.record();
    await desk.run();
    const fault = breaking(desk.platform.canonical, "copy", /quotes/);
    await expect(desk.act("revoke")).rejects.toThrow("the disk is full");
    await failRuns(desk, 5);
    fault.mockRestore();
    expect([(await desk.run()).state, await desk.trades()]).toEqual(["revoked", 0]);
  });

  test("gives up the replay of a promoted day, which stays promoted", async () => {
    const desk = await openDesk({ config: { policy: { max_attempts: 1, give_up_after_minutes: 0 } } });
    desk.record();
    await desk.run();
    breaking(desk.platform, "raw");
    const state = await desk.act("replay");
    expect(state).toMatchObject({ state: "promoted", due_at: null, error: null });
    expect(state.last_action.note).toContain("the disk is full");
  });
});

describe("a worker that died", () => {
  /** Leaves a claim on the dataset, and gives the function that lets its worker go on. */
  async function stall(desk) {
    let wake: () => void;
    const { raw } = desk.platform;
    const worker = await new Promise<{ done: Promise<void> }>((stalled) => {
      const slow = (root) =>
        new Promise((resolve) => {
          wake = () => resolve(raw(root));
          stalled({ done });
        });
      const done = STAGE_CODE.validate({ ...desk.context, platform: { ...desk.platform, raw: slow } }, MESSAGE);
    });
    return () => {
      wake();
      return worker.done;
    };
  }

  test("in a workspace costs no attempt, and commits nothing if it wakes", async () => {
    const desk = await discovered();
    const wakers = [];
    for (let kill = 0; kill < 6; kill++) wakers.push(await stall(desk));
    const promoted = await desk.run();
    for (const wake of wakers) await wake();
    expect([await desk.state(), await desk.history()]).toEqual([promoted, PROMOTED]);
    await desk.run();
    expect(await desk.platform.work.list("staging")).toEqual([]);
  });

  test("on a deployment is replaced once its claim has lapsed, five times at most", async () => {
    const desk = await discovered();
    desk.platform.exclusive = false;
    for (let death = 0; death < 5; death++) {
      await stall(desk);
      expect(await desk.run()).toMatchObject({ state: "in_validation", attempts: death });
      desk.setClock((await desk.state()).due_at);
    }
    expect(await desk.run()).toMatchObject({ state: "quarantined", reason: expect.stringContaining("worker died") });
  });
});

test("an outcome whose announcement was lost is announced by the next cycle", async () => {
  const desk = await openDesk();
  desk.record();
  const fault = breaking(desk.platform.bus, "publish", /outcomes/);
  await failRuns(desk, 1);
  fault.mockRestore();
  await desk.run();
  await desk.run();
  expect(desk.platform.bus.outcomes).toMatchObject([{ id: ID, state: "promoted", published_revision: 1 }]);
});

test("the gate holds a day whose staged file was spoilt, and no waiver gets past it", async () => {
  const desk = await discovered();
  await STAGE_CODE.validate(desk.context, MESSAGE);
  const { work } = desk.platform;
  const write = work.write.bind(work);
  const fault = vi
    .spyOn(work, "write")
    .mockImplementation((name, bytes, generation) =>
      write(name, /trades.*staged$/.test(name) ? bytes.with(100, bytes[100] ^ 1) : bytes, generation),
    );
  expect(await desk.run()).toMatchObject({ state: "quarantined", reason: expect.stringContaining("in staging") });
  await expect(desk.act("release", ["parquet_vs_jsonl"])).rejects.toThrow("no waiver covers");
  expect(await desk.trades()).toBe(0);
  fault.mockRestore();
  expect((await desk.act("replay")).state).toBe("promoted");
});
