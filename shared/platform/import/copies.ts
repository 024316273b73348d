import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { inflate, storedOf } from "../../input/lines/decompress.js";
import { readHead } from "../../input/lines/head.js";
import { IMPORTED_ENDING } from "../../input/listing/files.js";
import type { ObjectInfo, ObjectReader } from "../../model/store.js";
import { FolderReader } from "../local/files.js";
import { growing } from "./captures.js";
import type { Piece } from "./piece.js";

/** A capture is known by its lines, so a copy of it is taken once, whether it is shorter, longer or mended. */

/** It has the hash of the whole text, tail included. */
const endingOf = ({ entry }: Piece): string | undefined => IMPORTED_ENDING.exec(entry.name)?.[0];

const fileOf = ({ path }: Piece): [ObjectReader, ObjectInfo] => [
  growing(new FolderReader(dirname(path))),
  { name: basename(path), size: statSync(path, { throwIfNoEntry: false })?.size ?? 0, generation: "" },
];

/** Whether one piece's text begins with all of another's, tails aside. */
async function beginsWith(long: Piece, { entry: short }: Piece): Promise<boolean> {
  if (long.grewFrom === short.sha256) return true;
  if (long.entry.opening !== short.opening || long.entry.bytes <= short.bytes)
    return long.entry.sha256 === short.sha256;
  const hash = createHash("sha256");
  let left = short.bytes;
  for await (const chunk of inflate(storedOf(...fileOf(long)))) {
    hash.update(chunk.subarray(0, left));
    left -= chunk.length;
    if (left <= 0) break;
  }
  return hash.digest("hex") === short.sha256;
}

/** Whether two pieces begin at one time, and with mostly the same lines. */
async function beginAlike(a: Piece, b: Piece): Promise<boolean> {
  if (a.entry.span[0] !== b.entry.span[0]) return false;
  const [ours, theirs] = [new Set(await readHead(...fileOf(a))), await readHead(...fileOf(b))];
  return 2 * theirs.filter((line) => ours.has(line)).length > Math.min(ours.size, theirs.length);
}

/** The pieces of one day, as staged ones are added to those that stand. */
export class PieceSet {
  pieces: readonly Piece[];
  /** Pieces that gave way to a copy with other lines. They may have lines that nothing else has. */
  readonly displaced: Piece[] = [];
  /** Why a piece was left out. */
  readonly conflicts: string[] = [];
  private readonly holders = new Map<Piece, Piece>();

  constructor(
    private readonly standing: readonly Piece[],
    private readonly replace: boolean,
  ) {
    this.pieces = standing;
  }

  /** The piece that has this one's lines: itself, or a longer copy. */
  holderOf(piece: Piece): Piece {
    const holder = this.holders.get(piece);
    return holder ? this.holderOf(holder) : piece;
  }

  async add(added: Piece): Promise<void> {
    const [shorter, rivals]: Piece[][] = [[], []];
    for (const piece of this.pieces) {
      // Marks of two captures that are lost altogether look the same.
      if (piece.entry.bytes + added.entry.bytes === 0 && piece.entry.capture !== added.entry.capture) continue;
      // One that has gone from the folder is put back by the same lines, and until then stays listed.
      const isThere = existsSync(piece.path);
      const isLonger = piece.entry.bytes > added.entry.bytes;
      if (isThere && (endingOf(piece) === endingOf(added) || (isLonger && (await beginsWith(piece, added))))) {
        this.holders.set(added, piece);
        return;
      }
      if (await beginsWith(added, piece)) shorter.push(piece);
      else if (await beginAlike(piece, added)) rivals.push(piece);
    }
    const kept = rivals.find((rival) => !this.givesWay(rival, added));
    if (kept) {
      this.conflicts.push(
        `${added.entry.capture} begins as ${kept.entry.capture} did when that was imported, but has other lines, and was left out. To put it in that one's place, import it with --replace`,
      );
      return;
    }
    for (const piece of shorter) this.holders.set(piece, added);
    this.displaced.push(...rivals);
    this.pieces = [...this.pieces.filter((piece) => !shorter.includes(piece) && !rivals.includes(piece)), added];
  }

  /** A power cut can take back lines that were imported. The file then goes on, and nobody is there to be asked. */
  private givesWay(rival: Piece, { entry }: Piece): boolean {
    const goesOn = rival.entry.capture === entry.capture && entry.span[1] > rival.entry.span[1];
    return this.standing.includes(rival) && (this.replace || goesOn);
  }
}
