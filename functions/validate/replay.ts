import { mapConcurrently } from "../../shared/base/concurrently.js";
import { ConflictError } from "../../shared/base/errors.js";
import { type Shelf, stagingShelf } from "../../shared/join/shelf.js";
import type { Attempt } from "../../shared/lifecycle/attempt.js";
import type { Context } from "../../shared/lifecycle/context.js";
import { driftSinceOutcome, type Judgement, judge, listRaw, type RawFolder } from "../../shared/lifecycle/judge.js";
import { owesOvernight } from "../../shared/lifecycle/overnight.js";
import { describePass, holdFor, summaryOf } from "../../shared/lifecycle/policy.js";
import { loadRecord } from "../../shared/lifecycle/record.js";
import { UNSEEN } from "../../shared/lifecycle/recovery.js";
import { findReport, storeReport } from "../../shared/lifecycle/reports.js";
import { type DatasetState, isMigration, type Request, type State } from "../../shared/lifecycle/state.js";
import { type Change, closingOf, isHeld } from "../../shared/lifecycle/transitions.js";
import { verifyDataset } from "../../shared/lifecycle/verify.js";
import { dayAfter } from "../../shared/model/identity.js";
import { readBytes } from "../../shared/model/objects.js";
import { mergeResults } from "../../shared/model/result.js";
import { SCHEMA_VERSION } from "../../shared/model/tables.js";
import { inspectParquetTask } from "../../shared/parquet/tasks.js";
import { isPartName } from "../../shared/tables/layout.js";
import { PartWriter } from "../../shared/tables/part-writer.js";
import { linkOf, linkUnjudged } from "./link.js";

export const rawGone = ({ raw }: DatasetState): string =>
  `it cannot be judged again, since raw files that were judged are gone from ${raw.root}: if they have moved, give their new root to "tickgate run" first`;

/** What judging a dataset again under today's config comes to. */
export interface Forecast {
  state: State;
  revision: number;
  reason: string;
  /** Undefined when it could not be judged. */
  judgement?: Judgement;
}

function outcomeOf(judgement: Judgement): Omit<Forecast, "revision"> {
  const { report, wait, hold } = judgement;
  if (wait) return { state: "incomplete", reason: wait.reason, judgement };
  return { state: hold?.state ?? "promoted", reason: hold?.reason ?? describePass(report), judgement };
}

/** The digest of each published file's values. They are compared in place of bytes, which a new writer would change. */
async function publishedDigests({ platform, workers }: Context, state: DatasetState): Promise<(string | undefined)[]> {
  const { canonical } = platform;
  const { canonical_files } = await loadRecord(canonical, state, state.revision);
  return mapConcurrently(canonical_files, workers.threads + 1, async ({ path }) => {
    const object = await canonical.stat(path);
    if (!object) throw new ConflictError(`${path} went away while it was being compared`);
    const bytes = await readBytes(canonical, object);
    const found = await workers.run(inspectParquetTask, bytes, [bytes.buffer]);
    return "digest" in found && found.version === SCHEMA_VERSION ? found.digest : undefined;
  });
}

/** Judges a promoted dataset, and sees whether any value in its files would differ. */
async function judgePromoted(context: Context, state: DatasetState, raw: RawFolder, shelf: Shelf | undefined) {
  const { platform, workers } = context;
  const nowhere = { write: async (name: string) => ({ name, size: 0, generation: "" }) };
  const parts = new PartWriter(nowhere, "", workers, context.partRows);
  const judgement = await judge(context, state, raw, { parts, shelf }).finally(() => parts.idle());
  if (judgement.wait || judgement.hold) return { judgement, isSame: false };
  // Tables that no longer match their record are mended by publishing them again.
  const { differences } = await verifyDataset(platform.canonical, state, state.revision);
  if (differences.some(({ problem, path }) => problem !== "stray" || isPartName(path)))
    return { judgement, isSame: false };
  const written = (await parts.finish(judgement.report.incidents, judgement.instruments())).map(({ digest }) => digest);
  return { judgement, isSame: written.join() === (await publishedDigests(context, state)).join() };
}

/** Writes nothing that lasts. A dry run prints this, and a real replay acts on it. */
export async function forecast(context: Context, state: DatasetState, shelf?: Shelf): Promise<Forecast> {
  const { revision } = state;
  const raw = await listRaw(context, state);
  const isReopened = state.closed_by_operator && !isHeld(state.state);
  const drift = isReopened ? "changed" : await driftSinceOutcome(context, state, raw);
  if (drift === "gone" || (drift === "fewer" && state.state === "promoted")) {
    return { state: state.state, revision, reason: rawGone(state) };
  }
  const fresh = { ...state, waivers: [], absent_since: null, basis: "raw" as const };
  if (drift !== "none") return { ...outcomeOf(await judge(context, fresh, raw, { shelf })), revision: revision + 1 };
  if (state.state !== "promoted") {
    const outcome = outcomeOf(await judge(context, state, raw, { shelf }));
    return { ...outcome, revision: isHeld(state.state) || outcome.state === state.state ? revision : revision + 1 };
  }
  const { judgement, isSame } = await judgePromoted(context, state, raw, shelf);
  if (isSame) return { ...outcomeOf(judgement), revision };
  const hold = holdFor(judgement.report, fresh, context.config.settings(state.feed, state.stream).policy);
  return { ...outcomeOf({ ...judgement, hold }), revision: revision + 1 };
}

/** What changes of a day that was judged again and stays as it is. */
async function renewed(context: Context, state: DatasetState, judgement: Judgement): Promise<Partial<DatasetState>> {
  const { platform } = context;
  const { report } = judgement;
  const link = await linkOf(context, state, judgement);
  const overnight_due = await owesOvernight(platform, { ...state, ...link }, report);
  // A closed day keeps the report that its operator saw, unless promote must read the new one.
  if (state.closed_by_operator && !overnight_due) return link;
  // The files are the same, so what the gate found of them still stands.
  const before = (await findReport(platform, state.report ?? "")) ?? report;
  const ofGate = before.checks.filter(({ metrics }) => "staged_faults" in metrics);
  const again = { ...report, checks: mergeResults(report.checks, ofGate), raw_files: before.raw_files };
  return { ...link, report: await storeReport(platform.work, state, again), judged: summaryOf(again), overnight_due };
}

/** A promoted or rejected dataset has no way back into validation. It gets a new revision only if that would differ. */
export async function replay(attempt: Attempt): Promise<void> {
  const { context, state } = attempt;
  const { kind, actor, reason } = state.request as Request;
  const shelf = stagingShelf(context.platform.work, attempt.folder);
  if (kind === "chain") return followChain(attempt, shelf);
  const { revision, judgement, reason: found } = await forecast(context, state, shelf);
  const change = attempt.change(actor).answer(judgement ? null : found);
  if (revision > state.revision) change.to("discovered", `replayed, with a different result: ${reason}`);
  else if (judgement) change.set(await renewed(context, state, judgement));
  await attempt.finish(change);
}

/** Judges a day again after another day before, or with other files of a standby. Its own files are the same, so it keeps its waivers. */
async function followChain(attempt: Attempt, shelf: Shelf): Promise<void> {
  const { context, state } = attempt;
  const { actor, reason } = state.request as Request;
  const raw = await listRaw(context, state);
  const drift = await driftSinceOutcome(context, state, raw);
  const answered = (): Change => attempt.change(actor).answer();
  if (drift === "changed" && !state.closed_by_operator) {
    return attempt.finish(answered().to("discovered", "the raw content changed"));
  }
  if (drift !== "none" || isMigration({ ...state, request: null })) {
    // What was judged is no longer there to be judged again.
    const before = await context.platform.state.get(dayAfter(state.id, -1));
    const change = answered().set(await linkUnjudged(context, state, before ? closingOf(before) : null));
    // Files that are moved back are then seen as new.
    if (drift === "gone") change.set({ listing: UNSEEN });
    const report = await findReport(context.platform, state.report ?? "");
    return attempt.finish(change.set({ overnight_due: await owesOvernight(context.platform, change.next, report) }));
  }
  if (isHeld(state.state) && !state.closed_by_operator) return attempt.finish(answered().to("in_validation", reason));

  const { judgement, isSame } =
    state.state === "promoted"
      ? await judgePromoted(context, { ...state, basis: "chain" }, raw, shelf)
      : await judge(context, state, raw, { shelf }).then((judgement) => ({
          judgement,
          isSame: state.closed_by_operator || outcomeOf(judgement).state === state.state,
        }));
  const { waivers, report, judged, absent_since } = state;
  if (!isSame) {
    const kept = { basis: "chain", waivers, report, judged, absent_since, has_outcome: true } as const;
    return attempt.finish(answered().to("discovered", reason).set(kept));
  }
  await attempt.finish(answered().set(await renewed(context, state, judgement)));
}
