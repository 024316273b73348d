import { compareText } from "../../base/wording.js";

/** What a file in a dataset's folder is, going by its name. */

export const MANIFEST = "manifest.json";
export const PARQUET_MANIFEST = "parquet-manifest.json";

export const isManifest = (name: string): boolean => name === MANIFEST || name === PARQUET_MANIFEST;
export const isHidden = (name: string): boolean => name.startsWith(".");
export const isRawLines = (name: string): boolean => !isHidden(name) && /\.(jsonl|ndjson)(\.gz)?$/i.test(name);
export const isParquet = (name: string): boolean => !isHidden(name) && /\.parquet$/i.test(name);

/** A raw file is the same file once it has been through gzip or gunzip. */
export const unzippedName = (name: string): string => name.replace(/(\.jsonl|\.ndjson)\.gz$/i, "$1");

/** The name that a file still being written will have, if this is one. */
export function finishedName(name: string): string | undefined {
  const finished = name.replace(/\.tmp$/, "");
  return finished !== name && (isRawLines(finished) || isParquet(finished)) ? finished : undefined;
}

/** Raw lines in a compression that is not read. */
export const isForeignRaw = (name: string): boolean =>
  !isHidden(name) && /\.(jsonl|ndjson)\.(zst|bz2|xz|lz4|zip)$/i.test(name);

export const matters = (name: string): boolean =>
  isManifest(name) || isRawLines(name) || isParquet(name) || isForeignRaw(name) || finishedName(name) !== undefined;

const sortKey = (name: string): string =>
  name.replace(/\.(jsonl|ndjson|parquet)(\.gz)?$/i, "").replace(/\d+/g, (digits) => digits.padStart(20, "0"));

/** Numbers compare as numbers, and `1407-01.jsonl.gz` comes after `1407.jsonl.gz`, as it was opened. */
export const recordedOrder = (a: string, b: string): number => compareText(sortKey(a), sortKey(b)) || compareText(a, b);
