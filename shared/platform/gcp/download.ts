import type { IncomingMessage } from "node:http";
import type { File } from "@google-cloud/storage";
import type { ByteRange } from "../../model/store.js";
import { crc32c, crc32cText } from "./crc32c.js";
import { brokenConnection, retrying } from "./requests.js";

const BLOCK_BYTES = 2 ** 20;

/**
 * The stored bytes of a file that is pinned to a generation. A download that is cut goes on from where it stopped.
 * The client checks no checksum then, so a whole object is checked here, before its last block is handed on.
 */
export async function* download(
  file: File,
  wholeSize: number,
  range: ByteRange | undefined,
  deadline: AbortSignal | undefined,
): AsyncGenerator<Uint8Array> {
  const { start, end } = range ?? { start: 0, end: wholeSize };
  const size = end - start;
  let connection: { chunks: AsyncIterator<Buffer>; close(): void } | undefined;
  let stated: string | undefined;
  let received = 0;
  let pieces: Buffer[] = [];

  function connect() {
    const rest = size - received < wholeSize ? { start: start + received, end: end - 1 } : {};
    const stream = file.createReadStream({ decompress: false, validation: false, ...rest });
    // A stream that is destroyed before its response has come makes the client throw, uncaught, on Node 24.
    const answered = new Promise((resolve) => stream.on("response", resolve).on("error", resolve));
    stream.on("response", (response: IncomingMessage) => {
      // The client adds more listeners than Node allows without a warning.
      response.setMaxListeners(0);
      stated ??= /crc32c=([^,\s]+)/.exec(String(response.headers["x-goog-hash"]))?.[1];
    });
    return { chunks: stream[Symbol.asyncIterator](), close: () => void answered.then(() => stream.destroy()) };
  }

  /** Receives a block or the rest, and says whether that was the end. */
  async function receive(goal: number, isRetry: boolean): Promise<boolean> {
    if (isRetry) connection?.close();
    if (isRetry && size > 0 && received === size) return true;
    if (isRetry || !connection) connection = connect();
    const current = connection;
    while (received < goal || received === size) {
      const { done, value } = await current.chunks.next();
      if (current !== connection) throw brokenConnection("this try was given up");
      if (done && received < size) throw brokenConnection(`the download ended at byte ${received} of ${size}`);
      if (done) return true;
      pieces.push(value);
      received += value.length;
      if (received > size) throw new Error(`more than its ${size} bytes were sent`);
    }
    return false;
  }

  try {
    let checksum = 0;
    for (let ended = false; !ended; pieces = []) {
      const goal = received + BLOCK_BYTES;
      ended = await retrying((isRetry) => receive(goal, isRetry), deadline);
      const block = Buffer.concat(pieces);
      checksum = crc32c(block, checksum);
      if (ended && size === wholeSize && stated !== undefined && stated !== crc32cText(checksum)) {
        throw new Error("the bytes that arrived do not have the stored checksum");
      }
      if (block.length > 0) yield block;
    }
  } finally {
    connection?.close();
  }
}
