import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { mapConcurrently } from "../base/concurrently.js";
import { UsageError } from "../base/errors.js";
import type { Platform } from "../lifecycle/ports.js";
import type { DatasetState } from "../lifecycle/state.js";
import { liesIn } from "../platform/local/files.js";
import { isBucketUrl } from "../platform/raw.js";
import { datasetPage, loadDataset } from "./dataset.js";
import { html } from "./html.js";
import { isOwnPage, OVERVIEW, pageLink, pageName, UP } from "./layout.js";
import { overviewPage, streamsOf } from "./overview.js";
import type { Site } from "./page.js";

/** A page takes three small requests on a deployment, and nearly all of its time is waiting. */
const PAGES_AT_ONCE = 32;

export interface FolderRequest extends Site {
  folder: string;
  now: Date;
  progress?(done: number, total: number): void;
}

/** An empty file is what a kill or a full disk leaves of one of ours. */
async function isForeign(path: string): Promise<boolean> {
  const text = existsSync(path) ? await readFile(path, "utf8") : "";
  return text !== "" && !isOwnPage(text);
}

/** Writes the overview and a page for each dataset. One whose report cannot be read gets a page that says so. */
export async function writeReport(
  platform: Platform,
  states: readonly DatasetState[],
  request: FolderRequest,
): Promise<{ overview: string; faults: { id: string; error: string }[] }> {
  const { folder } = request;
  const overview = join(folder, OVERVIEW);
  if (
    [...new Set(states.map(({ raw }) => raw.root))].some((root) => root && !isBucketUrl(root) && liesIn(folder, root))
  ) {
    throw new UsageError(`${folder} is inside the raw root, which is never written: name another folder with --out`);
  }
  if (await isForeign(overview)) {
    throw new UsageError(`${overview} is not a tickgate report: name another folder with --out`);
  }
  const write = async (path: string, text: string): Promise<void> => {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  };

  const days = [...streamsOf(states).values()].flatMap((stream) =>
    stream.map((state, index) => ({ state, before: stream[index - 1], after: stream[index + 1] })),
  );
  let done = 0;
  const faults = await mapConcurrently(days, PAGES_AT_ONCE, async ({ state, before, after }) => {
    const { id } = state;
    if (id.split(/[/\\]/).includes("..")) return [{ id, error: "its id cannot be a folder's name" }];
    const links = [
      before && html`<a rel="prev" href="${UP}${pageLink(before.id)}">‹ ${before.date}</a>`,
      after && html`<a rel="next" href="${UP}${pageLink(after.id)}">${after.date} ›</a>`,
      html`<a href="${UP}${OVERVIEW}">Overview</a>`,
    ];
    const path = join(folder, pageName(id));
    if (await isForeign(path)) return [{ id, error: `${path} is not a tickgate page, and is left as it is` }];
    const dataset = await loadDataset(platform, state);
    await write(path, datasetPage(dataset, request, links));
    request.progress?.(++done, days.length);
    return dataset.fault ? [{ id, error: dataset.fault }] : [];
  });
  await write(overview, overviewPage(states, request, request.now));
  return { overview, faults: faults.flat() };
}
