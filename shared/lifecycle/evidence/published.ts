import { readBytes } from "../../model/objects.js";
import type { ObjectReader } from "../../model/store.js";
import { readRecords } from "../../parquet/read/row-text.js";
import type { ExcludedRow } from "../../tables/excluded.js";
import { loadRecord } from "../record.js";
import type { DatasetState } from "../state.js";

/** A promoted dataset's `excluded` table, a file at a time. It outlasts the raw files. */
export async function* publishedExcluded(canonical: ObjectReader, state: DatasetState): AsyncGenerator<ExcludedRow[]> {
  const { canonical_files } = await loadRecord(canonical, state, state.revision);
  for (const { path } of canonical_files.filter(({ table, rows }) => table === "excluded" && rows > 0)) {
    const object = await canonical.stat(path);
    if (!object) throw new Error(`${canonical.location}/${path} is missing: "tickgate verify" finds all such faults`);
    yield readRecords<ExcludedRow>(await readBytes(canonical, object));
  }
}
