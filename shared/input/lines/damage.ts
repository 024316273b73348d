/**
 * `cut`: the file only stops early, or has something else after its end, so the text before that is sound. `corrupt`:
 * the text may be wrong from any point on. `refused`: the file may be sound, but is past a limit.
 */
export type DamageKind = "cut" | "corrupt" | "refused";

/** The file cannot be read to its end. This is a finding, unlike an error from the store that holds the file. */
export class DamagedFile extends Error {
  constructor(
    message: string,
    readonly kind: DamageKind = "refused",
  ) {
    super(message);
  }
}

/** Turns a file's stored bytes into its text. */
export interface Decompressor {
  /** Undefined ends the input. A chunk holds until the next one is asked for, and may lie at the start of `memory`. */
  feed(piece: Uint8Array | undefined, memory?: Buffer): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  close(): void;
}

/** Starts a line that `import` writes, in any envelope, where a capture is damaged. Any text that was there follows it. */
export const DAMAGE_MARK = "#tickgate damaged: ";

export const isDamageLine = (bytes: Buffer, start: number): boolean =>
  bytes.toString("latin1", start, start + DAMAGE_MARK.length) === DAMAGE_MARK;
