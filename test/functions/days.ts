import { sha256 } from "../../shared/model/objects.js";
import { archive } from "../../shared/sample/archive.js";
import { sampleDay } from "../sample/day.js";
import { DATE } from "../support/dataset.js";
import { tempFolder } from "../support/folder.js";

export const [KALSHI, KRAKEN, HELD] = ["kalshi/crypto", "kraken/crypto", "kalshi/lossy"].map((at) => `${at}/${DATE}`);

/** A raw root with these days. The recorder of `HELD` lost too many messages. */
export function rawDays(ids: string[], seed = 1): string {
  const root = tempFolder();
  for (const id of ids) {
    const [feed, stream] = id.split("/");
    const lines = [...sampleDay({ feed, date: DATE, lines: 1500, seed })];
    const kept = lines.filter(({ type }, index) => id !== HELD || type !== "ticker" || index % 6 > 0);
    archive(kept, { root, feed, stream, date: DATE, rotationMinutes: 480 });
  }
  return root;
}

/** The checksum of each file in the tables, by name. Records and archives lie outside them. */
export const tablesOf = (files: Iterable<[string, Buffer | { bytes: Buffer }]>) =>
  Object.fromEntries(
    [...files].filter(([name]) => !name.startsWith("_")).map(([name, file]) => [name, sha256(file.bytes ?? file)]),
  );

/** The same tables under the names of a later revision. */
export const asRevision = (revision: number, tables: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(tables).map(([name, sum]) => [name.replace(".parquet", `-r${revision}.parquet`), sum]),
  );
