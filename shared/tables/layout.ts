import { unescape as unescapeQuery } from "node:querystring";
import { isDate } from "../base/time.js";
import type { Identity } from "../model/identity.js";
import { identityOf } from "../model/identity.js";
import type { TableName } from "../model/tables.js";

/** Where things are in canonical storage. Names that start with `_` lie outside every table's glob. */

/** Readers undo this escaping in Hive partition values. It also keeps glob characters out of paths. */
const escaped = (value: string): string =>
  encodeURIComponent(value).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);

const partition = ({ feed, stream, date }: Identity): string =>
  `feed=${escaped(feed)}/stream=${escaped(stream)}/date=${date}`;

export const tableFolder = (table: TableName, dataset: Identity): string => `${table}/${partition(dataset)}`;

/** No two revisions share a name, so a reader that has listed one's files can never be given the next one's bytes. */
export const partName = (index: number, revision = 1): string =>
  `part-${String(index).padStart(5, "0")}${revision > 1 ? `-r${revision}` : ""}.parquet`;

export const isPartName = (path: string): boolean => /\/date=[^/]+\/part-\d{5,}(-r\d+)?\.parquet$/.test(path);

export const RECORDS = "_records";

export const recordFolder = (dataset: Identity): string => `${RECORDS}/${partition(dataset)}`;

/** While one exists, the dataset's table folders may be half-changed. It outlives the loss of the state's intent. */
export const markerName = (dataset: Identity, revision: number, at: string): string =>
  `${recordFolder(dataset)}/changing-${revision}-${Date.parse(at)}`;

export const OVERNIGHT = "_overnight";

export const overnightFolder = (dataset: Identity): string => `${OVERNIGHT}/${partition(dataset)}`;

export const overnightName = (dataset: Identity, number: number): string =>
  `${overnightFolder(dataset)}/${number}.json`;

/** What a name under `_records/` stands for, if it is one of ours. */
export function parseRecordName(name: string): { dataset: Identity; kind: string; revision: number } | undefined {
  const pattern =
    /^_records\/feed=([^/]+)\/stream=([^/]+)\/date=([^/]+)\/(revision|revoked|rejected|changing)-(\d+)(\.json|-\d+)$/;
  const [, feed, stream, date, kind, revision] = pattern.exec(name) ?? [];
  if (!feed || !isDate(date)) return undefined;
  return { dataset: identityOf(unescapeQuery(feed), unescapeQuery(stream), date), kind, revision: Number(revision) };
}

/** Where a file is kept that lay in the way under a part's name, and that no record accounts for. */
export function setAsideName(dataset: Identity, path: string, sha256: string): string {
  const parts = path.split("/");
  return `_archive/${partition(dataset)}/unrecorded/${sha256.slice(0, 16)}-${parts[0]}-${parts.at(-1)}`;
}

export const recordName = (dataset: Identity, revision: number): string =>
  `${recordFolder(dataset)}/revision-${revision}.json`;

/** Where one exists, that revision was withdrawn. Its name keeps it out of a glob for `revision-*.json`. */
export const revocationName = (dataset: Identity, revision: number): string =>
  `${recordFolder(dataset)}/revoked-${revision}.json`;

/** Where one exists, an operator rejected that revision. That stands until a later one is promoted. */
export const rejectionName = (dataset: Identity, revision: number): string =>
  `${recordFolder(dataset)}/rejected-${revision}.json`;

/** The table and the path in it that an archived file came from. */
export function originOf(dataset: Identity, archived: string): { table: TableName; path: string } {
  const [, table, file] = /\/([a-z]+)-([^/]*)$/.exec(archived) as string[];
  return { table: table as TableName, path: `${tableFolder(table as TableName, dataset)}/${file}` };
}

/** Where a file of a superseded or revoked revision is kept, given its path in the tables. */
export function archiveName(dataset: Identity, revision: number, path: string): string {
  const parts = path.split("/");
  return `_archive/${partition(dataset)}/revision=${revision}/${parts[0]}-${parts.at(-1)}`;
}
