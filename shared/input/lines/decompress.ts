import { finished } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { bufferOf } from "../../base/bytes.js";
import { codeOf, messageOf } from "../../base/errors.js";
import { sumOf } from "../../base/numbers.js";
import { EXPANSION_ALLOWANCE, MAX_EXPANSION } from "../../model/limits.js";
import type { ObjectInfo, ObjectReader } from "../../model/store.js";
import { DamagedFile, type Decompressor } from "./damage.js";

const GZIP_MAGIC = 0x1f;
/** A zstd frame, or one to be skipped, which parallel compressors write first. */
const ZSTD_MAGIC = /^(28b52ffd|5.2a4d18)/;

/** How each gzip member and zstd frame begins, read as Latin-1: its magic number, and the flags that writers set. */
// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these match stored bytes
const GZIP_MEMBER = /\x1f\x8b\x08[\x00-\x1f].{4}[\x00\x02\x04][\x00-\x13\xff]/;
const ZSTD_FRAME = /\x28\xb5\x2f\xfd[\x00\x04\x20\x24\x40\x44\x60\x64\x80\x84\xa0\xa4\xc0\xc4\xe0\xe4]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: these match stored bytes

/** For a file with these first bytes, what marks a place from which it can be read anew. Undefined for plain text. */
export function memberStartOf(start: Uint8Array): RegExp | undefined {
  if (start[0] === GZIP_MAGIC) return GZIP_MEMBER;
  return ZSTD_MAGIC.test(bufferOf(start).toString("hex", 0, 4)) ? ZSTD_FRAME : undefined;
}

async function decompressorFor(start: Uint8Array): Promise<Decompressor | undefined> {
  const member = memberStartOf(start);
  return member === GZIP_MEMBER ? new Gunzipper() : member && (await import("./zstd.js")).openZstd();
}

/** Small enough that one piece cannot expand to more than memory holds. */
const PIECE_BYTES = 128 * 1024;
/** More than one piece can give, since deflate packs at most 1,032 bytes into one. */
const MOST_TEXT_AT_ONCE = 1100 * PIECE_BYTES;

/** Where the reader wants the next text, and how many bytes of it. `memory` is somewhat longer than that. */
export type Room = () => { memory: Buffer; wanted: number };

export const isZip = (start: Uint8Array): boolean => bufferOf(start).toString("hex", 0, 4) === "504b0304";

/** A file's stored bytes in order, and where to find them in any order. */
export interface Stored {
  chunks: AsyncIterable<Uint8Array> | Uint8Array[];
  store: ObjectReader;
  object: ObjectInfo;
}

export const storedOf = (store: ObjectReader, object: ObjectInfo): Stored => ({
  chunks: store.read(object),
  store,
  object,
});

/**
 * A file's text, decompressed if its first bytes say so: the name is not trusted, and no line starts with those.
 * Everything before a cut is handed on before the cut is reported. A chunk holds until the next one is asked for.
 * With `room`, gzip is unpacked straight into the reader's memory, and as many pieces at once as will fill it.
 */
export async function* inflate(
  { chunks, store, object }: Stored,
  pieceBytes = PIECE_BYTES,
  room?: Room,
): AsyncGenerator<Uint8Array> {
  let codec: Decompressor | undefined;
  let [bytesIn, bytesOut, pieces, isUnzipped] = [0, 0, 1, false];
  async function* limited(texts: ReturnType<Decompressor["feed"]>, stored: number): AsyncGenerator<Uint8Array> {
    for await (const text of texts) {
      yield text;
      bytesOut += text.length;
      if (bytesOut > EXPANSION_ALLOWANCE && bytesOut > MAX_EXPANSION * stored)
        throw new DamagedFile(`it expands to over ${MAX_EXPANSION} times its size, which is the limit`);
    }
  }
  try {
    for await (const chunk of chunks) {
      if (bytesIn === 0) codec = await decompressorFor(chunk);
      // The chunks of a zip file are still taken, since the caller may count and hash them.
      if (bytesIn === 0 && isZip(chunk)) {
        isUnzipped = true;
        yield* limited((await import("./zip.js")).unzip(store, object), object.size);
      }
      if (!codec && !isUnzipped) yield chunk;
      for (let at = 0; codec && at < chunk.length; at += pieces * pieceBytes) {
        const into = codec instanceof Gunzipper ? room?.() : undefined;
        pieces = into && bytesOut > 0 ? Math.ceil((into.wanted * (bytesIn + at)) / bytesOut / pieceBytes) : 1;
        const piece = chunk.subarray(at, at + pieces * pieceBytes);
        yield* limited(codec.feed(piece, into?.memory), bytesIn + at + piece.length);
      }
      bytesIn += chunk.length;
    }
    pieces = 1;
    if (codec) yield* codec.feed(undefined);
  } catch (error) {
    if (!(error instanceof DamagedFile) || pieces === 1) throw error;
    // zlib gives no text of a turn that fails, so the file is read again, a piece at a time.
    for await (const text of inflate(storedOf(store, object), pieceBytes)) {
      if (bytesOut < text.length) yield text.subarray(Math.max(0, bytesOut));
      bytesOut -= text.length;
    }
  } finally {
    codec?.close();
  }
}

class Gunzipper implements Decompressor {
  private readonly stream = createGunzip();
  private readonly failure = finished(this.stream).catch((error: unknown) => error);
  private readonly output: Uint8Array[] = [];
  private own = Buffer.alloc(0);
  private bytesIn = 0;
  private isFlooded = false;

  constructor() {
    this.stream.on("data", (chunk: Buffer) => {
      this.output.push(chunk);
      this.isFlooded = sumOf(this.output.map(({ length }) => length)) > MOST_TEXT_AT_ONCE;
      if (this.isFlooded) this.stream.destroy();
    });
  }

  close(): void {
    this.stream.destroy();
  }

  async *feed(piece: Uint8Array | undefined, memory?: Buffer): AsyncGenerator<Uint8Array> {
    const { stream } = this;
    this.bytesIn += piece?.length ?? 0;
    const usual = 2 ** 14 + 12 * (piece?.length ?? 0);
    if (!memory && this.own.length < usual) this.own = Buffer.allocUnsafeSlow(usual);
    // There is no option for where zlib writes, and fresh memory for each piece would have to be copied and collected.
    // A release of Node without these fields would cost time, and change no result.
    const output = memory ?? this.own;
    Object.assign(stream, { _outBuffer: output, _outOffset: 0, _chunkSize: output.length });
    // A write that fails never calls back.
    const error = await new Promise<unknown>((resolve) => {
      this.failure.then(resolve);
      if (piece) stream.write(piece, resolve);
      else stream.end();
    });
    yield* this.output.splice(0);
    if (this.isFlooded) throw new DamagedFile("it unpacks to too much at once");
    if (error) {
      // A member's header is read only once the member before has matched its checksum.
      const isCut = codeOf(error) === "Z_BUF_ERROR" || /header|method/.test(messageOf(error));
      throw new DamagedFile(`the gzip stream is cut or corrupt (${messageOf(error)})`, isCut ? "cut" : "corrupt");
    }
    // zlib stops without a word at a zero byte after a member, which is what a crash can leave in mid-file.
    if (stream.bytesWritten < this.bytesIn)
      throw new DamagedFile("there are bytes after the end of the gzip stream", "cut");
  }
}
