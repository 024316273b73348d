import { expect, it } from "vitest";
import { discover } from "../../functions/discover/discover.js";
import { runCycle } from "../../functions/embedded.js";
import { normalize } from "../../functions/normalize/normalize.js";
import { promote } from "../../functions/promote/promote.js";
import { validate } from "../../functions/validate/validate.js";
import { Config } from "../../shared/judge/config/config.js";
import { Queue } from "../../shared/platform/local/queue.js";
import { byDay, stamped } from "../../shared/sample/archive.js";
import { below, seeded } from "../../shared/sample/random.js";
import { sampleDay } from "../sample/day.js";
import { DATE } from "../support/dataset.js";
import { platformOf, SimulatedWorkers } from "./ports.js";
import { Scheduler } from "./scheduler.js";
import { Bucket, Database } from "./services.js";

/** Days come late, out of order and changed, while a deployment's functions race, crash and get messages twice. */

const SCHEDULES = Number(process.env.SCHEDULES ?? 12) / (process.env.SCHEDULES ? 20 : 1);
const [DAYS, ROOT, FEED] = [5, "gs://raw", "kraken-futures"];
const config = new Config({ policy: { expect_daily: false } });

function filesOf(date: string, lines) {
  const manifest = { feed: FEED, date, files: [{ name: "0000.jsonl", records: lines.length }] };
  return {
    "0000.jsonl": lines.map((line) => `${stamped(line)}\n`).join(""),
    "manifest.json": JSON.stringify(manifest),
  };
}

class Site {
  raw = new Bucket(ROOT);
  work = new Bucket("gs://work");
  canonical = new Bucket("gs://canonical");
  database = new Database();
  scheduler = new Scheduler();
  messages = [];
  now = Date.parse("2026-08-01");

  constructor(readonly capacity: number | undefined) {}

  publish(stage, message) {
    if (stage !== "outcomes") this.messages.push({ stage, message });
  }

  record(date: string, lines) {
    for (const [name, text] of Object.entries(filesOf(date, lines)))
      this.raw.write(`${FEED}/main/${date}/${name}`, Buffer.from(text));
  }

  contextOf(process, isLocal = false) {
    return {
      platform: platformOf(process, this, isLocal),
      config,
      workers: new SimulatedWorkers(process),
      now: () => new Date(this.now),
    };
  }

  start(work) {
    return this.scheduler.start(
      "function",
      (process) => work(this.contextOf(process)),
      () => {},
    );
  }

  cycle() {
    return this.start((context) => discover(context, { root: ROOT }));
  }

  /** Moves one message or one call. Returns whether there was any. */
  async step(random, isStormy: boolean) {
    const choices = [...this.scheduler.calls, ...this.messages];
    const next = choices[below(random, choices.length)];
    if (next?.stage) {
      if (!isStormy || random() < 0.9) this.messages.splice(this.messages.indexOf(next), 1);
      await this.start((context) => STAGE_CODE[next.stage](context, next.message));
    } else if (next && isStormy && random() < 0.003) this.scheduler.kill(next.process, () => false);
    else if (next) {
      this.scheduler.perform(next);
      await this.scheduler.answer(next);
    }
    return next !== undefined;
  }

  outcome() {
    const tables = this.canonical.list("").filter(({ name }) => !name.startsWith("_"));
    return {
      states: this.database.list({}).map(({ id, state, closing }) => [id, state, closing]),
      tables: Object.fromEntries(
        tables.map(({ name }) => [name.replace(/-r\d+\./, "."), this.canonical.objects.get(name).sha256]),
      ),
    };
  }
}

const STAGE_CODE = { validate, normalize, promote };
const days = byDay(sampleDay({ feed: FEED, date: DATE, days: DAYS, lines: 400, instruments: 2 }), DATE, DAYS);

async function orderlyRun() {
  const site = new Site(undefined);
  for (const [date, lines] of days) site.record(date, lines);
  const context = site.contextOf({ call: async (_, effect) => effect(), computing: 0 }, true);
  await runCycle({ ...context, platform: { ...context.platform, bus: new Queue() } }, { root: ROOT });
  return site.outcome();
}

it(`ends with the tables of one orderly local run, in ${SCHEDULES} schedules`, {
  timeout: 60_000 + SCHEDULES * 10_000,
}, async () => {
  const expected = await orderlyRun();
  expect(expected.states.map(([, state]) => state)).toEqual(Array(DAYS).fill("promoted"));
  let revised = 0;
  for (let seed = 1; seed <= SCHEDULES; seed++) {
    const random = seeded(seed);
    const site = new Site([1, 3, undefined][seed % 3]);
    // A day may first come without its last lines.
    const arrivals = days
      .flatMap(([date, lines]) => {
        const at = random();
        return [
          { at, date, lines },
          ...(random() < 0.4 ? [{ at: at * random(), date, lines: lines.slice(0, -2) }] : []),
        ];
      })
      .sort((a, b) => a.at - b.at);
    for (const { date, lines } of arrivals) {
      site.record(date, lines);
      if (random() < 0.8) await site.cycle();
      for (let steps = below(random, 500); steps > 0 && (await site.step(random, true)); steps--);
    }
    for (let cycles = 0; cycles < 8; cycles++) {
      while (await site.step(random, false));
      site.now += 25 * 3_600_000;
      await site.cycle();
    }
    while (await site.step(random, false));
    expect(site.outcome(), `seed ${seed}`).toEqual(expected);
    revised += site.database.list({}).filter(({ basis }) => basis === "chain").length;
  }
  expect(revised).toBeGreaterThan(SCHEDULES / 2);
});

it.each([1, 3])("takes a backfill through in order after one cycle, with room for %i", async (capacity) => {
  const [site, random] = [new Site(capacity), seeded(capacity)];
  for (const [date, lines] of days) site.record(date, lines);
  await site.cycle();
  while (await site.step(random, false));
  expect(site.outcome()).toEqual(await orderlyRun());
  expect(site.database.list({}).map(({ revision }) => revision)).toEqual(Array(DAYS).fill(1));
});
