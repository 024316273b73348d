import { readFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../shared/base/wording.js";
import { CHECKS } from "../../shared/judge/checks/index.js";
import { nextCommand } from "../../shared/lifecycle/advice.js";
import type { Platform } from "../../shared/lifecycle/ports.js";
import { loadReport } from "../../shared/lifecycle/reports.js";
import { isStaged } from "../../shared/lifecycle/staging.js";
import type { DatasetState } from "../../shared/lifecycle/state.js";
import { Names } from "../../shared/model/columns/names.js";
import { unpack } from "../../shared/model/columns/rows.js";
import { identityOf } from "../../shared/model/identity.js";
import { readBytes } from "../../shared/model/objects.js";
import { CANONICAL_TABLES, TABLE_NAMES } from "../../shared/model/tables.js";
import { readPart } from "../../shared/parquet/read/part.js";
import { emptyOwnFolder, writeInventory } from "../../shared/platform/local/inventory.js";
import { isOwnPage } from "../../shared/report/layout.js";
import { afterCycle } from "../../shared/report/notify/after-cycle.js";
import { CYCLE_LOG } from "../../shared/report/notify/cycle-log.js";
import { archive, byDay } from "../../shared/sample/archive.js";
import { plainDays, type SampleLine } from "../../shared/sample/day.js";
import { kalshi } from "../../shared/sample/venues/kalshi.js";
import { kraken } from "../../shared/sample/venues/kraken.js";
import { krakenFutures } from "../../shared/sample/venues/kraken-futures.js";
import { polymarket } from "../../shared/sample/venues/polymarket.js";
import { OLD_OVERNIGHT, RECORDS, tableFolder } from "../../shared/tables/layout.js";
import { act, tellErrors } from "../act.js";
import { JOINED_FEED, madeWhole, recordOnTwoHosts } from "../demo-standby.js";
import { type CommonOptions, ownConfig, type WorkspaceOptions } from "../options.js";
import { commandLine, datasetLines, resultLines, summaryOf } from "../render.js";
import { inWorkspace } from "../session.js";
import { EXIT, plain, print } from "../terminal.js";
import { viewing } from "../view.js";
import { runRoot } from "./run.js";

const [FIRST_DAY, SECOND_DAY] = ["2026-07-01", "2026-07-02"];
const MORNING_AFTER = new Date("2026-07-03T06:00:00Z");

const BOOK_FEED = "kraken";

const RELEASE_REASON = "the broker restarted; only quotes were lost";

const VENUES = { kalshi, kraken, "kraken-futures": krakenFutures, polymarket };
type SampleFeed = keyof typeof VENUES;

type Fault = (line: SampleLine, index: number) => SampleLine[];

/** What goes wrong on each feed's second day. */
const FAULTS: Record<SampleFeed, Fault> = {
  kalshi: (line, index) => (line.type === "ticker" && index % 20 === 0 ? [] : [line]),
  kraken: (line, index) => (index % 1000 === 999 ? [line, line] : [line]),
  "kraken-futures": (line, index) => [
    index % 10 === 0 ? { ...line, text: line.text.replace(/"bid":([^,]+),"ask":([^,]+)/, '"bid":$2,"ask":$1') } : line,
  ],
  polymarket: (line, index) => [index === 4321 ? { ...line, text: line.text.slice(0, 90) } : line],
};

/** Whether a file is one that tickgate's commands make in the demo's workspace, for the demo's own days. */
function isDerived(dir: string, name: string): boolean {
  const day = `(feed=)?(${[...Object.keys(FAULTS), JOINED_FEED].join("|")})/(stream=)?crypto/(date=)?(${FIRST_DAY}|${SECOND_DAY})`;
  const folders = [...TABLE_NAMES, RECORDS, OLD_OVERNIGHT, "_archive", "_reports"].join("|");
  const document = String.raw`\d+|(revision|revoked|rejected|overnight)-\d+|(revision-\d+|closing)-[0-9a-f]{16}`;
  const file = String.raw`((revision=\d+/[a-z]+-)?part-(\d+(-r\d+)?|overnight-[0-9a-f]{16})\.parquet|(${document})\.json(\.gz)?)`;
  if (/^workspace\/reports\/.*index\.html$/.test(name)) return isOwnPage(readFileSync(join(dir, name), "utf8"));
  if (name === `workspace/${CYCLE_LOG}`) return true;
  if (name.startsWith("workspace/") && isStaged({ name: name.slice("workspace/".length) })) return true;
  return new RegExp(
    String.raw`^workspace/((state|lock)\.db(-wal|-shm)?|(reports|canonical/(${folders}))/${day}/${file})$`,
  ).test(name);
}

function makeDays(dir: string, root: string, workspace: string): void {
  emptyOwnFolder(dir, "--dir", (name) => isDerived(dir, name));
  for (const [feed, fault] of Object.entries(FAULTS) as [SampleFeed, Fault][]) {
    for (const [date, lines] of byDay(plainDays(VENUES[feed], FIRST_DAY, 2), FIRST_DAY, 2)) {
      archive(date === FIRST_DAY ? lines : lines.flatMap(fault), { root, feed, date });
    }
  }
  recordOnTwoHosts(root, workspace, FIRST_DAY);
  writeInventory(dir);
}

/** One book across midnight. The second day has no snapshot, and its tables open with the first day's last book. */
async function acrossMidnight({ canonical }: Platform): Promise<string[]> {
  const lines: string[] = [];
  let instrument: string | undefined;
  for (const date of [FIRST_DAY, SECOND_DAY]) {
    const [object] = await canonical.list(tableFolder("tops", identityOf(BOOK_FEED, "crypto", date)));
    if (!object) return [];
    const part = readPart(await readBytes(canonical, object));
    const [tops, names] = [unpack(CANONICAL_TABLES.tops, part.rows), new Names()];
    names.internAll(part.names);
    instrument ??= names.text(tops.instrument[0]);
    const id = names.idOf(instrument);
    const row = date === FIRST_DAY ? tops.instrument.lastIndexOf(id) : tops.instrument.indexOf(id);
    const when = date === FIRST_DAY ? "closes" : "opens ";
    lines.push(`  ${date} ${when}  bid ${tops.bid_price[row]}  ask ${tops.ask_price[row]}`);
  }
  return [
    `${BOOK_FEED} sent no snapshot on its second day, and the book of ${instrument} is known all the same:`,
    ...lines,
    "",
  ];
}

/** Does what an operator would with a held day: reads its cause, and releases it. */
async function releaseDay(held: DatasetState, place: WorkspaceOptions) {
  const { checks } = await viewing(place, (platform) => loadReport(platform, held.report as string));
  const wish = { kind: "release", checks: held.held_by, actor: "demo", reason: RELEASE_REASON } as const;
  const [acted] = await act(place, async () => [held], wish);
  const cause = checks.filter(({ check }) => held.held_by.includes(check));
  const lines = [
    `Why ${held.id} was quarantined:`,
    ...resultLines(cause, CHECKS).map((line) => `  ${line}`),
    "",
    "The demo releases it. The waiver goes on the record, and the market checks and the gate still apply:",
    `  $ ${nextCommand(held)?.replace("'...'", shellWord(RELEASE_REASON))}`,
    ...datasetLines([acted.after]).map((line) => `  ${line}`),
    "",
  ];
  return { ...acted, cause, lines };
}

export default async function demo(options: CommonOptions & { dir: string }): Promise<number> {
  const [root, workspace] = [join(options.dir, "raw"), join(options.dir, "workspace")];
  const place = { ...options, workspace, config: ownConfig(workspace), now: MORNING_AFTER };
  makeDays(options.dir, root, workspace);
  const { datasets, exitCode } = await runRoot(root, place);
  if (exitCode === EXIT.error) return exitCode;
  const [first, ...stillHeld] = datasets.filter(({ held_by }) => held_by.length > 0);
  const released = first && (await releaseDay(first, place));
  if (released && tellErrors([released])) return EXIT.error;

  const joined = datasets.find(({ feed }) => feed === JOINED_FEED) as DatasetState;
  const report = await viewing(place, (platform) => loadReport(platform, joined.report as string));
  const whole = await madeWhole(root, FIRST_DAY, report);
  const book = await inWorkspace(place, async (context) => {
    // The sample days are long past, and yet `status` must not say that the gate stopped then.
    await afterCycle({ ...context, now: () => new Date() }, { flags: "", webhook: undefined });
    return acrossMidnight(context.platform);
  });
  const glob = join(workspace, "canonical/trades/**/*.parquet").replaceAll("'", "''");
  const query = `select feed, date, count(*) trades, sum(size) size from read_parquet('${glob}', hive_partitioning = true) group by all order by all`;
  const document = {
    datasets: datasets.map((state) => summaryOf(state === first ? released.after : state)),
    released: released ? { id: first.id, cause: released.cause, waivers: released.after.waivers } : null,
    raw: root,
    workspace,
    query,
  };
  const suggestions = [...stillHeld.map(({ id }) => `show ${id}`), "status", "verify", "report"];
  print(options, document, () => [
    plain(`Made ${datasets.length} sample days in ${root}, some with faults, and ran them.`),
    "",
    ...datasetLines(datasets),
    "",
    ...whole,
    ...(released?.lines ?? []),
    ...book,
    "Go on from here:",
    ...suggestions.map((command) => `  ${commandLine(`tickgate ${command}`, place)}`),
    "Query what was promoted, with DuckDB:",
    plain(`  ${query}`),
  ]);
  return EXIT.ok;
}
