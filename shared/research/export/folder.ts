import { appendFileSync, lstatSync, readFileSync, renameSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { UsageError } from "../../base/errors.js";
import { parsed } from "../../input/recorders/frames.js";
import { checksumOf, sha256 } from "../../model/objects.js";
import type { ObjectInfo } from "../../model/store.js";
import { FolderReader } from "../../platform/local/files.js";

/** The list of what export has written in a folder, a line for each file. It is only ever added to. */
const LIST_NAME = "tickgate-export.jsonl";
const FIRST_LINE = `${JSON.stringify({ format: "tickgate-export", version: 1 })}\n`;

const entry = z.object({
  name: z.string(),
  sha256: z.string(),
  rows: z.number(),
  /** Absent for a file that is about all days. */
  id: z.string().optional(),
  revision: z.number().optional(),
  instrument: z.string().optional(),
  local_shift_us: z.number().optional(),
});
export type ExportedFile = z.infer<typeof entry>;

/** With its stem and ending, a name stays within the 255 bytes that file systems allow. */
const LONGEST_INSTRUMENT = 120;

const safe = (text: string): string => text.replace(/[^\w.-]/g, "-");

/** The folder that an export writes in. A file there is replaced only if the list has its checksum. */
export class OutputFolder {
  private readonly reader: FolderReader;
  /** By name in lower case, since many file systems know no other: whose file it is, and what it has held. */
  private readonly known = new Map<
    string,
    Pick<ExportedFile, "name" | "id" | "revision" | "instrument"> & { checksums: string[] }
  >();

  constructor(readonly path: string) {
    this.reader = new FolderReader(path);
    const stats = this.statOf(LIST_NAME);
    if (!stats) return;
    const text = stats.isFile() ? readFileSync(join(path, LIST_NAME), "utf8") : "";
    if (!text.startsWith(FIRST_LINE)) throw this.inTheWay(LIST_NAME);
    // A line that a full disk cut short proves nothing.
    for (const line of text.split("\n").slice(1, -1)) this.note(entry.safeParse(parsed(line)).data);
  }

  /** The instruments of a day that have, or have had, a file here. */
  instrumentsOf(id: string): Set<string | undefined> {
    return new Set([...this.known.values()].flatMap((file) => (file.id === id ? [file.instrument] : [])));
  }

  /** The files here that another revision of the day gave. */
  olderFiles({ id, revision }: { id: string; revision: number }): Pick<ExportedFile, "name" | "instrument">[] {
    return [...this.known.values()].filter(
      (file) => file.id === id && file.revision !== revision && this.statOf(file.name),
    );
  }

  /** Where another stream or instrument has the plain name, a checksum of this one's is added. */
  claim(stem: string, id: string, instrument: string, ending: string): string {
    const usual = `${safe(stem)}_${safe(instrument).slice(0, LONGEST_INSTRUMENT)}`;
    const owner = this.known.get(`${usual}${ending}`.toLowerCase()) ?? { id, instrument };
    const isTaken = owner.id !== id || owner.instrument !== instrument;
    const name = `${usual}${isTaken ? `~${sha256(JSON.stringify([id, instrument])).slice(0, 12)}` : ""}${ending}`;
    const known = this.known.get(name.toLowerCase()) ?? { name, id, instrument, checksums: [] };
    if (known.checksums.length === 0 && this.statOf(name)) throw this.inTheWay(name);
    this.known.set(name.toLowerCase(), known);
    return name;
  }

  /** Refuses a name under which something lies that is not as an export left it. Returns whether anything does. */
  async requireOurs(name: string): Promise<boolean> {
    const stats = this.statOf(name);
    if (!stats) return false;
    const object = stats.isFile() && (await this.reader.stat(name));
    const checksums = this.known.get(name.toLowerCase())?.checksums;
    if (object && checksums?.includes(await checksumOf(this.reader, object))) return true;
    throw this.inTheWay(name);
  }

  /** Moves finished files from under this folder into place. They are listed first, so that a kill strands none. */
  async place(drafts: readonly (Omit<ExportedFile, "sha256"> & { path: string })[]): Promise<ExportedFile[]> {
    const files: ExportedFile[] = [];
    for (const { path, ...file } of drafts) {
      await this.requireOurs(file.name);
      const object = (await this.reader.stat(relative(this.path, path))) as ObjectInfo;
      files.push({ ...file, sha256: await checksumOf(this.reader, object) });
    }
    const lines = files.map((file) => `${JSON.stringify(file)}\n`).join("");
    appendFileSync(join(this.path, LIST_NAME), (this.statOf(LIST_NAME) ? "" : FIRST_LINE) + lines);
    for (const file of files) this.note(file);
    for (const { path, name } of drafts) renameSync(path, join(this.path, name));
    return files;
  }

  private note(file: ExportedFile | undefined): void {
    if (!file) return;
    const { name, id, revision, instrument, sha256: checksum } = file;
    const { checksums = [] } = this.known.get(name.toLowerCase()) ?? {};
    this.known.set(name.toLowerCase(), { name, id, revision, instrument, checksums: [...checksums, checksum] });
  }

  private statOf(name: string) {
    return lstatSync(join(this.path, name), { throwIfNoEntry: false });
  }

  private inTheWay(name: string): UsageError {
    const advice = "move it, or name another folder with --out";
    return new UsageError(
      `${join(this.path, name)} is in the way, and export did not write it or it has been edited: ${advice}`,
    );
  }
}
