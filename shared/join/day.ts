import { sumOf } from "../base/numbers.js";
import { dayWindow } from "../base/time.js";
import type { Recording } from "../input/listing/recording.js";
import { type Assessment, type AssessOptions, assessDay } from "../judge/assess.js";
import type { ClosingState } from "../judge/state/closing-state.js";
import { Names } from "../model/columns/names.js";
import type { Identity } from "../model/identity.js";
import type { Report } from "../model/report.js";
import type { Gatherer } from "../tables/gatherer.js";
import { type Account, standbyResult } from "./account.js";
import { joinedClosing, openingsOf, precedentOf } from "./closing.js";
import { ABSENT, type Choice, choose, hasData, type Judged } from "./members.js";
import type { Member } from "./plan.js";
import { entryOf, joinedInstruments, joinedReport, withResult } from "./report.js";
import { type Joined, settle } from "./settle.js";
import { type Shelf, temporaryShelf } from "./shelf.js";
import { Spool } from "./spool.js";

export interface JoinOptions extends Omit<AssessOptions, "keep" | "peek"> {
  /** Takes the day's rows. */
  parts?: Gatherer | undefined;
  /** The default is a temporary file. */
  shelf?: Shelf | undefined;
  /** The closing state of the stream's last promoted day before this one. */
  lastPromoted?(): Promise<ClosingState | undefined>;
}

export interface JoinedDay extends Pick<Assessment, "report" | "closing"> {
  instruments(): ReturnType<Assessment["instruments"]>;
}

/** The walk takes about this share of the time that judging the recordings does. */
const WALK_SHARE = 0.3;

const streamOf = ({ identity }: Recording): string => identity?.stream ?? "";
const sizeOf = ({ files }: Recording): number => sumOf(files.map(({ object }) => object.size));

/** Judges a day: the stream's own recording, and after it each of its standbys', whether or not that has files. */
export async function assessJoined(recordings: readonly Recording[], options: JoinOptions): Promise<JoinedDay> {
  const [own, ...standbys] = recordings;
  const openings = openingsOf(options.opening, streamOf(own));
  // After a joined day, even one recording may have trades that are published already.
  const isAlone = !openings.published && standbys.every(({ files }) => files.length === 0);
  if (isAlone) return assessAlone(recordings, options);

  const { config, parts, shelf = temporaryShelf() } = options;
  const identity = own.identity as Identity;
  const [day, names] = [dayWindow(identity.date), new Names()];
  const bytes = sumOf(recordings.map(sizeOf));
  const progress = (done: number): void => options.progress?.(Math.floor(done), Math.floor(bytes * (1 + WALK_SHARE)));
  try {
    const all: Judged[] = [];
    for (const recording of recordings) {
      const stream = streamOf(recording);
      const spool = new Spool(shelf, names, day.start, recording === own ? "" : `${stream}/`);
      const before = sumOf(all.map((one) => sizeOf(one.recording)));
      const assessment = await assessDay(recording, {
        ...options,
        opening: openings.of(stream),
        // A failure that a standby cures must not keep the market checks from finding their incidents.
        waived: config.catalog.checks.map(({ name }) => name),
        peek: (decoded) => spool.clock.add(decoded),
        keep: (...rows) => spool.add(...rows),
        progress: (done) => progress(before + Math.min(done, sizeOf(recording))),
      });
      await spool.finish();
      all.push({ ...assessment, stream, recording, spool });
    }
    const earlier = hasData(all[0]) ? undefined : (openings.ofOwnDay ?? (await options.lastPromoted?.()));
    const choice = choose(all, names, options.waived ?? [], earlier && precedentOf(earlier));
    const { chosen } = choice;
    const lines = Math.max(1, sumOf(all.map(({ report }) => report.lines.total)));
    const joined = await settle(
      chosen.map((one) => memberOf(one, openings.incidentsOf(one.stream, day.start))),
      {
        spools: all.map(({ spool }) => spool),
        names,
        day,
        parts,
        midnight: { published: openings.published, isOwn: chosen[0].recording === own },
        progress: (walked) => progress(bytes * (1 + (WALK_SHARE * walked) / lines)),
      },
    );
    return await finish(all, joined, choice, options);
  } finally {
    await shelf.close();
  }
}

function memberOf({ stream, spool, report }: Judged, earlier: Member["earlier"]): Member {
  const none = new Set<number>();
  return { stream, spool, earlier, incidents: report.incidents, barred: { trades: none, quotes: none, book: none } };
}

/** With nothing to join, the rows go straight to the tables. */
async function assessAlone(recordings: readonly Recording[], options: JoinOptions): Promise<JoinedDay> {
  const [own] = recordings;
  const { parts } = options;
  const day = await assessDay(own, { ...options, keep: parts && ((...rows) => parts.add(...rows)) });
  if (recordings.length === 1) return day;
  const accounts = recordings.map((recording): Account => {
    const isFirst = recording === own;
    const [problem, usable] = isFirst ? [undefined, day.report.usable] : [ABSENT, {}];
    return { stream: streamOf(recording), isFirst, problem, usable, distance: Number.NaN, splices: [] };
  });
  const entries = recordings.map((one) => entryOf(one, one === own ? day.report : undefined, one === own));
  const report = withResult({ ...day.report, recordings: entries }, standbyResult(accounts, 0, 0, 0));
  return { ...day, report };
}

async function finish(
  all: readonly Judged[],
  joined: Joined,
  { chosen, problems, isStrange }: Choice,
  options: JoinOptions,
): Promise<JoinedDay> {
  const { walk, isUnchanged, incidents } = joined;
  const [own] = all;
  const { id, feed, stream } = own.recording.identity as Identity;
  const settings = options.config.settings(feed, stream);
  const members = walk.members.map(({ spool }) => all.find((one) => one.spool === spool) as Judged);
  const [first] = members;

  const splices = walk.outputs.flatMap((output) => output.splices).sort((a, b) => a.ts_start - b.ts_start);
  const rows = splices.map(({ recording, id, affects, ts_start, ts_end }) => ({
    recording: members[recording].stream,
    instrument: walk.names.text(id),
    affects,
    ts_start,
    ts_end,
  }));
  const whole = first === own ? [] : [{ recording: first.stream, ts_start: walk.day.start, ts_end: walk.day.end - 1 }];
  await options.parts?.addRecords("splices", [...whole, ...rows]);

  const accounts = all.map((one) => ({
    stream: one.stream,
    problem: joined.disagreements.get(one.stream) ?? problems.get(one.stream),
    isFirst: one === first,
    usable: one.report.usable,
    distance: one.spool.delay - first.spool.delay,
    splices: splices.filter(({ recording }) => members[recording] === one),
  }));
  const taken = sumOf(walk.outputs.map(({ counts }) => counts.reduce((sum, rows) => sum + rows, 0)));
  const confirmed = sumOf(walk.outputs.map((output) => output.confirmed)) / Math.max(1, taken);
  const differences = incidents.filter(({ check, severity }) => check === "standby" && severity === "warn").length;

  const recordings = all.map((one) => entryOf(one.recording, one.report, members.includes(one)));
  // In a joined day no file has a stretch of lines to itself.
  for (const { raw_files } of recordings.slice(isUnchanged ? 1 : 0))
    for (const file of raw_files) file.first_line = null;
  const report: Report = {
    ...joinedReport(members, joined, settings),
    dataset: id,
    // The stream's own files go on being held against its own source.
    ...(own.recording.files.length > 0 && { source: own.report.source }),
    opened_from: typeof options.opening === "object" ? options.opening.id : null,
    raw_files: own.report.raw_files,
    recordings,
    policy_hash: settings.hash,
  };
  report.rows.splices = whole.length + rows.length;
  const result = standbyResult(accounts, confirmed, differences, settings.limits.standby?.warn ?? 0);
  if (isStrange) result.status = "fail";
  const others = all.filter((one) => one !== first && one.report.lines.total > 0);
  return {
    report: all.length > 1 ? withResult(report, result) : { ...report, recordings: undefined },
    instruments: () => joinedInstruments(members, joined),
    closing() {
      if (first === own && others.length === 0) return own.closing();
      const closed = [first, ...others].map((one) => ({ stream: one.stream, state: one.closing() }));
      const unlike = chosen.flatMap((one) => (members.includes(one) ? [] : one.stream));
      return joinedClosing(id, closed, walk, unlike);
    },
  };
}
