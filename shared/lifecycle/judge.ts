import { toMicros, type Window } from "../base/time.js";
import { type Listing, listFolder } from "../input/listing/listing.js";
import { openRecording, type Recording } from "../input/listing/recording.js";
import { type SourceChoice, withSource } from "../input/listing/source.js";
import type { Assessment, AssessOptions } from "../judge/assess.js";
import { assessDay } from "../judge/assess.js";
import type { ObjectReader } from "../model/store.js";
import type { Opening } from "./closings.js";
import { openingOf } from "./closings.js";
import type { Context } from "./context.js";
import { type Drift, driftOf, judgedFiles } from "./drift.js";
import { loadEarlierDays } from "./earlier-days.js";
import { type Hold, holdFor, type Wait, waitForFiles, waitForTail, waivedChecks } from "./policy.js";
import type { DatasetState } from "./state.js";

/** Judging a registered dataset, as validate, a replay and `show` all do. Nothing here writes. */

/** A dataset's raw files, pinned as they were listed. */
export interface RawFolder {
  store: ObjectReader;
  listing: Listing;
}

export async function listRaw({ platform }: Context, state: DatasetState): Promise<RawFolder> {
  const { id, feed, stream, date, raw } = state;
  const store = await platform.raw(raw.root);
  const objects = (await Promise.all(raw.folders.map((folder) => listFolder(store, folder)))).flat();
  return { store, listing: { identity: { id, feed, stream, date }, folders: raw.folders, objects } };
}

/** Once a revision has had an outcome, it stands for the bytes that were judged. Until then they may grow. */
export async function driftSinceOutcome(context: Context, state: DatasetState, raw: RawFolder): Promise<Drift> {
  if (!state.has_outcome || state.report === null) return "none";
  return driftOf(
    raw.store,
    raw.listing.objects,
    await judgedFiles(context.platform, state),
    state.state === "promoted",
  );
}

/** Unless one is forced, a revision keeps the source that gave its outcome, and a promoted dataset its published one. */
async function sourceOf({ config, platform }: Context, state: DatasetState): Promise<SourceChoice> {
  const { source } = config.settings(state.feed, state.stream).policy;
  if (source !== "auto") return source;
  const judged = state.has_outcome ? await judgedFiles(platform, state) : undefined;
  if (judged) return judged.source;
  if (!state.published) return "auto";
  return state.published.source === "parquet" ? "parquet" : "jsonl";
}

export const openDataset = async (context: Context, state: DatasetState, raw: RawFolder): Promise<Recording> =>
  withSource(
    await openRecording(raw.store, raw.listing, context.config.catalog.venues),
    await sourceOf(context, state),
  );

export async function assessDataset(
  context: Context,
  state: DatasetState,
  recording: Recording,
  more: Pick<AssessOptions, "keep" | "sampleLimit"> = {},
): Promise<Assessment & Pick<Opening, "link">> {
  const { platform, config, workers } = context;
  const { link, opening } = await openingOf(platform, state);
  const day = await assessDay(recording, {
    config,
    workers,
    metrics: platform.metrics,
    earlierDays: (source, wanted) => loadEarlierDays(platform, state, source, wanted),
    opening,
    now: context.now(),
    waived: waivedChecks(state),
    ...more,
    progress: (done, total) => context.progress?.(state.id, "validate", done, total),
  });
  return { ...day, link };
}

/** With neither a wait nor a hold, the dataset may go on. */
export interface Judgement extends Assessment, Pick<Opening, "link"> {
  wait: Wait | undefined;
  hold: Hold | undefined;
}

/** `keep` is given the rows, unless the listing already shows that the dataset is incomplete. */
export async function judge(
  context: Context,
  state: DatasetState,
  raw: RawFolder,
  keep?: AssessOptions["keep"],
): Promise<Judgement> {
  const settings = context.config.settings(state.feed, state.stream);
  const now = toMicros(context.now());
  const recording = await openDataset(context, state, raw);
  const early = waitForFiles(recording, state, settings.policy, now);
  const day = await assessDataset(context, state, recording, { keep: early ? undefined : keep });
  const { report } = day;
  const wait = early ?? waitForTail(report, recording.window as Window, state, settings, now);
  return { ...day, wait, hold: holdFor(report, state, settings.policy) };
}
