import { UsageError } from "../shared/base/errors.js";
import { clipped, listed } from "../shared/base/wording.js";
import type { Recording } from "../shared/input/listing/recording.js";
import { type Quoted, quote } from "../shared/input/quote.js";
import type { Context } from "../shared/lifecycle/context.js";
import { dayDrift } from "../shared/lifecycle/drift.js";
import { allFindings, scanExcluded } from "../shared/lifecycle/evidence/rescan.js";
import { listRaw, openDataset } from "../shared/lifecycle/judge.js";
import { loadReport } from "../shared/lifecycle/reports.js";
import type { DatasetState } from "../shared/lifecycle/state.js";
import type { Report } from "../shared/model/report.js";
import type { ExcludedRow } from "../shared/tables/excluded.js";
import type { ShowOptions } from "./commands/show.js";
import { ListPrinter } from "./list.js";
import { requireChecks } from "./options.js";
import { placeOf } from "./render.js";
import { inspecting } from "./session.js";
import { EXIT, note, plain, print } from "./terminal.js";
import { requireDataset } from "./view.js";

/** The parts of `show` that lead from a result to the raw lines. */

/** In a list on a terminal. With --json or --line a line is whole. */
const SHOWN_TEXT = 400;

interface Subject {
  context: Context;
  state: DatasetState;
  report: Report;
  options: ShowOptions;
}

async function openAll({ context, state, report }: Subject): Promise<Recording[]> {
  const raw = await listRaw(context, state);
  const drift = await dayDrift(raw.store, raw.listing, report, state.state === "promoted");
  if (drift === "gone") throw new UsageError(`the raw files of ${state.id} are gone from ${state.raw.root}`);
  if (drift !== "none") note("the raw files have changed since they were judged: this is what they hold now");
  return openDataset(context, state, raw);
}

/** The recordings that the day is made of. The report's findings are about the first. */
function membersOf(all: readonly Recording[], { recordings }: Report): Recording[] {
  const members = all.filter(({ identity }) =>
    recordings?.some((one) => one.is_joined && one.stream === identity?.stream),
  );
  return members.length > 0 ? members : all.slice(0, 1);
}

/** As in the `excluded` table, a standby's file is named with its stream. */
const folderOf = ({ identity }: Recording, { stream }: DatasetState): string =>
  identity && identity.stream !== stream ? `${identity.stream}/` : "";

const filesOf = ({ sources }: Recording) => [...sources.jsonl.files, ...sources.parquet.files];

async function showExcluded(subject: Subject): Promise<void> {
  const { context, state, report, options } = subject;
  const list = new ListPrinter<ExcludedRow>(options, {
    head: { id: state.id, revision: state.revision },
    key: "excluded",
    noun: "excluded element",
    lines: ({ file, line, reason, text }) => [`${file} line ${line}: ${reason}`, `    ${clipped(text, SHOWN_TEXT)}`],
  });
  if (state.state === "promoted") {
    const { publishedExcluded } = await import("../shared/lifecycle/evidence/published.js");
    for await (const rows of publishedExcluded(context.platform.canonical, state)) await list.add(rows);
  } else if (report.rows.excluded > 0) {
    for (const recording of membersOf(await openAll(subject), report)) {
      const folder = folderOf(recording, state);
      await scanExcluded(context, state, recording, (rows) =>
        list.add(rows.map((row) => ({ ...row, file: folder + row.file }))),
      );
    }
  }
  await list.end();
}

async function showFindings(subject: Subject, check: string): Promise<void> {
  const { context, state, report, options } = subject;
  const stored = report.checks.find((result) => result.check === check);
  const runnable = context.config.catalog.checks.map(({ name }) => name);
  if (!stored) requireChecks([check], runnable);
  const list = new ListPrinter<Quoted>(options, {
    head: { id: state.id, revision: state.revision, check },
    key: "findings",
    noun: "finding",
    lines: (found) => [
      placeOf(found) + found.detail,
      ...(found.text === null ? [] : [`    ${clipped(found.text, SHOWN_TEXT)}`]),
    ],
  });
  const kept = stored?.samples ?? [];
  const all = await openAll(subject).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    note(`${error.message}: these are the findings that the report kept`);
  });
  const [recording] = membersOf(all ?? [], report);
  if (recording) {
    const rescanned = runnable.includes(check) ? await allFindings(context, state, recording, check) : [];
    // What the gate found in staging, or a metric source that is not at hand, is in the report alone.
    const findings = rescanned.length >= kept.length ? rescanned : kept;
    for await (const found of quote(recording.store, filesOf(recording), findings))
      await list.add([{ ...found, file: found.file && folderOf(recording, state) + found.file }]);
  } else {
    await list.add(kept.map((finding) => ({ ...finding, text: null })));
  }
  await list.end();
}

async function showLine(subject: Subject, place: { file: string; line: number }): Promise<void> {
  const { file, line } = place;
  const recordings = await openAll(subject);
  const files = recordings.flatMap((one) =>
    filesOf(one).map((own) => ({ ...own, name: folderOf(one, subject.state) + own.name })),
  );
  const names = files.map(({ name }) => name);
  if (!names.includes(file)) throw new UsageError(`${file} is not among its data files (${listed(names) || "none"})`);
  for await (const { text } of quote(recordings[0].store, files, [{ file, line, detail: "" }])) {
    if (text === null) throw new UsageError(`${file} has no line ${line}`);
    print(subject.options, { id: subject.state.id, file, line, text }, () => [plain(text)]);
  }
}

export function showEvidence(id: string, options: ShowOptions): Promise<number> {
  return inspecting(options, async (context) => {
    const state = await requireDataset(context.platform, id);
    if (state.report === null) throw new UsageError(`${id} has not been judged yet, and so has no evidence`);
    const subject = { context, state, options, report: await loadReport(context.platform, state.report) };
    if (options.line) await showLine(subject, options.line);
    else if (options.findings !== undefined) await showFindings(subject, options.findings);
    else await showExcluded(subject);
    return EXIT.ok;
  });
}
