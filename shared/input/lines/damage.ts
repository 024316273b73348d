/** The file cannot be read to its end. This is a finding, unlike an error from the store that holds the file. */
export class DamagedFile extends Error {
  /** `isCut`: it only stops early, as one that is still being written does, and what came before is sound. */
  constructor(
    message: string,
    readonly isCut = false,
  ) {
    super(message);
  }
}

/** Turns a file's stored bytes into its text. */
export interface Decompressor {
  /** Undefined ends the input. A chunk holds until the next one is asked for. */
  feed(piece: Uint8Array | undefined): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  close(): void;
}
