import { toMicros, type Window } from "../base/time.js";
import { type DayListing, type Listing, listBeside, listFolder } from "../input/listing/listing.js";
import { openRecording, type Recording } from "../input/listing/recording.js";
import { type SourceChoice, withSource } from "../input/listing/source.js";
import { assessJoined, type JoinedDay, type JoinOptions } from "../join/day.js";
import type { ObjectReader } from "../model/store.js";
import { type Opening, openingOf } from "./closings.js";
import type { Context } from "./context.js";
import { type Drift, dayDrift, judgedFiles } from "./drift.js";
import { lastPromotedClosing, loadEarlierDays } from "./earlier-days.js";
import { type Hold, holdFor, type Wait, waitForFiles, waitForTail, waivedChecks } from "./policy.js";
import type { DatasetState } from "./state.js";

/** Judging a registered dataset, as validate, a replay and `show` all do. Nothing here writes. */

/** A dataset's raw files, pinned as they were listed. */
export interface RawFolder {
  store: ObjectReader;
  listing: DayListing;
}

export async function listRaw({ platform, config }: Context, state: DatasetState): Promise<RawFolder> {
  const { id, feed, stream, date, raw } = state;
  const store = await platform.raw(raw.root);
  const objects = (await Promise.all(raw.folders.map((folder) => listFolder(store, folder)))).flat();
  const own = { identity: { id, feed, stream, date }, folders: raw.folders, objects };
  return { store, listing: { ...own, standbys: await listBeside(store, own, config.standbysOf(feed, stream)) } };
}

/** Once a revision has had an outcome, it stands for the bytes that were judged. Until then they may grow. */
export async function driftSinceOutcome(context: Context, state: DatasetState, raw: RawFolder): Promise<Drift> {
  if (!state.has_outcome || state.report === null) return "none";
  return dayDrift(raw.store, raw.listing, await judgedFiles(context.platform, state), state.state === "promoted");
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

/** The stream's own recording, and then each standby's. */
export async function openDataset(context: Context, state: DatasetState, raw: RawFolder): Promise<Recording[]> {
  const open = (listing: Listing) => openRecording(raw.store, listing, context.config.catalog.venues);
  const [own, ...standbys] = await Promise.all([raw.listing, ...raw.listing.standbys].map(open));
  return [withSource(own, await sourceOf(context, state)), ...standbys];
}

/** How a dataset is judged in its place among the stream's days. */
export async function optionsFor(context: Context, state: DatasetState): Promise<JoinOptions & Pick<Opening, "link">> {
  const { platform, config, workers } = context;
  return {
    config,
    workers,
    metrics: platform.metrics,
    earlierDays: (source, wanted) => loadEarlierDays(platform, state, source, wanted),
    lastPromoted: () => lastPromotedClosing(platform, state),
    ...(await openingOf(platform, state)),
    now: context.now(),
    waived: waivedChecks(state),
    progress: (done, total) => context.progress?.(state.id, "validate", done, total),
  };
}

/** With neither a wait nor a hold, the dataset may go on. */
export interface Judgement extends JoinedDay, Pick<Opening, "link"> {
  wait: Wait | undefined;
  hold: Hold | undefined;
}

/** `parts` is given the rows, unless the listing already shows that the dataset is incomplete. */
export async function judge(
  context: Context,
  state: DatasetState,
  raw: RawFolder,
  { parts, shelf }: Pick<JoinOptions, "parts" | "shelf"> = {},
): Promise<Judgement> {
  const settings = context.config.settings(state.feed, state.stream);
  const now = toMicros(context.now());
  const recordings = await openDataset(context, state, raw);
  const [early, ...waits] = recordings.map((one) => waitForFiles(one, state, settings.policy, now));
  // Files that are still to come are not waited for if a standby that is all there makes the day good.
  const mayBeCured = early?.waiting_for === "files" && waits.includes(undefined);
  const options = await optionsFor(context, state);
  const day = await assessJoined(recordings, { ...options, shelf, parts: early && !mayBeCured ? undefined : parts });
  const { report } = day;
  const hold = holdFor(report, state, settings.policy);
  const isCured = mayBeCured && !hold && report.recordings?.slice(1).some(({ is_joined }) => is_joined);
  const wait =
    (isCured ? undefined : early) ?? waitForTail(report, recordings[0].window as Window, state, settings, now);
  return { ...day, link: options.link, wait, hold };
}
