import { Command, InvalidArgumentError, Option } from "commander";
import { count } from "../../shared/base/wording.js";
import type { Venue } from "../../shared/model/venue.js";
import { VENUES } from "../../shared/venues/index.js";
import { SAMPLE_FEEDS, type SampleFeed } from "../../test/sample/dialects.js";
import { FAULTS } from "./faults/index.js";
import { type Alarm, falseAlarms, healthyDay } from "./healthy.js";
import { faultTable, markdown, type Row, summary } from "./table.js";
import { controlDay, descend, LADDER, TRIAL_LINES } from "./trial.js";

/** The smallest that a usual day is, the thin days that the faults are put in, and about a line a minute. */
const HEALTHY_LINES = [60_000, TRIAL_LINES, 1500];

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const options = new Command("bench:detection")
  .description("Puts faults into simulated days, and prints which checks catch them and how often healthy days alarm.")
  .option("--seed <n>", "the first seed", whole, 1)
  .option("--trials <n>", "days of each venue that each fault is put in", whole, 2)
  .option("--healthy <n>", "healthy days of each venue and size", whole, 20)
  .option("--fault <words>", "only the faults with these words in their name", "")
  .addOption(
    new Option("--rates <rates...>", "only these rungs").choices(LADDER.map(String)).default(LADDER.map(String)),
  )
  .addOption(new Option("--feeds <feeds...>", "only these venues").choices(SAMPLE_FEEDS).default(SAMPLE_FEEDS))
  .parse()
  .opts<{ seed: number; trials: number; healthy: number; fault: string; rates: string[]; feeds: SampleFeed[] }>();

const seeds = (length: number): number[] => Array.from({ length }, (_, at) => options.seed + at);

async function printFaults(): Promise<void> {
  const faults = FAULTS.filter(({ name }) => name.toLowerCase().includes(options.fault.toLowerCase()));
  const rows: Row[] = faults.map((fault) => ({ fault, outcomes: [] }));
  for (const feed of options.feeds) {
    console.error(`faults: ${feed}`);
    const days = (books: boolean) => Promise.all(seeds(options.trials).map((seed) => controlDay(feed, seed, books)));
    const [withBooks, without] = [await days(true), await days(false)];
    const venue = VENUES.find((one) => one.feed === feed) as Venue;
    for (const { fault, outcomes } of rows) {
      const outcome = await descend(fault, fault.books === false ? without : withBooks, options.rates.map(Number));
      outcomes.push({ ...outcome, feed, unseen: fault.unseen?.(venue) });
    }
  }
  console.log(`${summary(rows)}\n\n${faultTable(options.feeds, rows)}\n`);
}

async function printFalseAlarms(): Promise<void> {
  const rows: (string | number)[][] = [];
  const alarms: Alarm[] = [];
  for (const lines of HEALTHY_LINES) {
    console.error(`healthy days: ${count(lines)} lines`);
    const plans = options.feeds.flatMap((feed) => seeds(options.healthy).map((seed) => healthyDay(feed, seed, lines)));
    const days: Alarm[][] = [];
    for (const plan of plans) days.push(await falseAlarms(plan));
    const daysWith = (status: string): number =>
      days.filter((day) => day.some(({ result }) => result.status === status)).length;
    rows.push([
      count(lines),
      days.length,
      plans.filter(({ expiring }) => expiring).length,
      daysWith("warn"),
      daysWith("fail"),
    ]);
    alarms.push(...days.flat());
  }
  console.log(
    `${markdown(["Lines a day", "Healthy days", "With markets that expire", "With a warning", "Held"], rows)}\n`,
  );
  for (const { day, result } of alarms)
    console.log(
      `- ${day.feed}, seed ${day.seed}, ${day.lines} lines: ${result.check} ${result.status}: ${result.detail}`,
    );
}

if (options.trials > 0) await printFaults();
if (options.healthy > 0) await printFalseAlarms();
