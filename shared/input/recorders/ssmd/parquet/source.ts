import { mapConcurrently } from "../../../../base/concurrently.js";
import { expectReleases } from "../../../../base/release.js";
import type { SourceBatch } from "../../../../model/batch.js";
import { checksumOf, PARALLEL_REQUESTS } from "../../../../model/objects.js";
import type { SourceRequest } from "../../../source.js";
import { Cursor } from "./cursor.js";
import { Merge } from "./merge.js";
import { markSnapshots } from "./snapshots.js";

/** The recorder's Parquet, from files that have been identified. Types are decoded in parallel, and merged in order. */
export async function* readRecorderParquet(request: SourceRequest): AsyncGenerator<SourceBatch> {
  const { store, files, venue, checksums } = request;
  expectReleases();
  const cursors = (venue.recorder ?? []).map((schema) => {
    const indexes = files.flatMap(({ table }, index) => (table?.schema === schema ? index : []));
    return new Cursor(indexes, request);
  });
  try {
    for await (const batch of new Merge(cursors, venue.messages.length).batches()) {
      for (const { type, snapshotSpread } of venue.recorder ?? []) {
        if (!snapshotSpread) continue;
        markSnapshots(
          batch,
          venue.messages.findIndex((message) => message.type === type),
          snapshotSpread,
        );
      }
      yield batch;
    }
  } finally {
    await Promise.all(cursors.map((cursor) => cursor.stop()));
  }
  // Rows are read by ranges, and a checksum takes the whole of the same generation.
  await mapConcurrently(checksums ? files : [], PARALLEL_REQUESTS, async (file) => {
    file.sha256 = await checksumOf(store, file.object);
  });
}
