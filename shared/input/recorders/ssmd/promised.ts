import { sumOf } from "../../../base/numbers.js";
import type { LineTally } from "../../../model/source-traits.js";
import type { Venue } from "../../../model/venue.js";
import { isParquet, MANIFEST, PARQUET_MANIFEST } from "../../listing/files.js";
import type { Recording } from "../../listing/recording.js";
import type { ParquetManifest } from "./parquet-manifest.js";

export interface Audited {
  recording: Recording;
  venue: Venue;
  ledger: LineTally;
}

/** What became of the raw lines that the Parquet was made from, in the converter's own terms. */
export type Promised = ParquetManifest["totals"] & { manifest: string };

/** The converter's manifest comes first. The archiver's has only its lines per type, and not always those. */
export function promised({ recording, venue }: Audited): Promised | undefined {
  if (recording.conversion) return { ...recording.conversion.totals, manifest: PARQUET_MANIFEST };
  const counts = recording.archive?.files.flatMap((file) => Object.entries(file.records_by_type ?? {})) ?? [];
  if (counts.length === 0) return undefined;
  const [converted, others] = [new Map<string, number>(), new Map<string, number>()];
  for (const [type, n] of counts) {
    const lines = venue.recorder?.some((schema) => schema.type === type) ? converted : others;
    lines.set(type, (lines.get(type) ?? 0) + n);
  }
  return {
    manifest: MANIFEST,
    lines_json_error: 0,
    lines_type_unknown: 0,
    lines_no_schema: others,
    parse_batch_input: converted,
    parse_batch_dropped: new Map(),
    records_written: new Map(),
  };
}

/** Lines that the converter could not read, type or parse. */
export function lostLines(scan: Audited): number {
  const totals = promised(scan);
  return totals
    ? sumOf([...totals.parse_batch_dropped.values(), totals.lines_json_error, totals.lines_type_unknown])
    : 0;
}

/** Lines that the archiver wrote and the converter never saw, as when a raw file was lost or still open. */
export function unseenLines({ recording: { archive, conversion } }: Audited): number {
  if (!archive || !conversion) return 0;
  const { lines_total, lines_json_error, lines_type_unknown, lines_no_schema, parse_batch_input } = conversion.totals;
  const seen =
    lines_total ??
    sumOf([lines_json_error, lines_type_unknown, ...lines_no_schema.values(), ...parse_batch_input.values()]);
  const archived = sumOf(archive.files.map(({ name, records }) => (isParquet(name) ? 0 : (records ?? 0))));
  return seen > 0 ? Math.max(0, archived - seen) : 0;
}

/** Lines that used up a recorder number and are in no Parquet file. Undefined if no manifest counts them. */
export function unconvertedLines(scan: Audited): number | undefined {
  const totals = promised(scan);
  if (totals) return sumOf([...totals.lines_no_schema.values(), lostLines(scan)]);
  const archived = sumOf(scan.recording.archive?.files.map(({ records }) => records ?? 0) ?? []);
  return archived > 0 ? Math.max(0, archived - scan.ledger.lines.total) : undefined;
}
