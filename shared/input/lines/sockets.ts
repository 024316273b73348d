import { BATCH_TABLES } from "../../model/batch.js";
import { Names } from "../../model/columns/names.js";
import { unpack } from "../../model/columns/rows.js";
import type { Venue } from "../../model/venue.js";
import type { DecodedLines } from "../decode/line-decoder.js";
import type { FileFault } from "../listing/recording.js";

/** A URL's path, without the streams that it subscribes to. Hosts that mirror each other have the same one. */
const marketOf = (address: string): string =>
  address
    .split("?")[0]
    .split("/")
    .slice(3)
    .filter((part) => part && !/[@!]/.test(part))
    .join("/");

/** Looks for two sockets that use one symbol for two instruments, as Bybit's spot and linear do with BTCUSDT. */
export class SocketWatch {
  fault: FileFault | undefined;
  private readonly addresses = new Map<string, string>();
  private readonly names = new Names();
  /** For each instrument and message type, the URL that first sent it. */
  private readonly senders = new Map<number, string>();
  private readonly markets = new Map<string, string>();

  constructor(private readonly venue: Venue) {}

  add({ sockets, tables, names }: DecodedLines, file: string): void {
    // A recorder that does not name its sockets has a file for each.
    for (const [socket, address] of sockets.addresses) {
      this.addresses.set(socket || file, address);
      this.markets.set(address, marketOf(address));
    }
    if (this.addresses.size === 0 || this.fault) return;
    const ids = this.names.internAll(names);
    const { messages } = this.venue;
    for (const table of ["trades", "quotes", "book"] as const) {
      const { length, line, type, instrument } = unpack(BATCH_TABLES[table], tables[table]);
      for (let row = 0, run = 0; row < length; row++) {
        if (row > 0 && line[row] === line[row - 1] && instrument[row] === instrument[row - 1]) continue;
        while (sockets.from[run + 1] <= line[row]) run++;
        const address = this.addresses.get(sockets.names[run] || file);
        if (address === undefined || instrument[row] < 0) continue;
        const key = ids[instrument[row]] * messages.length + type[row];
        const first = this.senders.get(key);
        if (first === undefined) this.senders.set(key, address);
        else if (first !== address && this.markets.get(first) !== this.markets.get(address)) {
          const [symbol, urls] = [
            this.names.text(ids[instrument[row]]),
            [first, address].map((url) => url.split("?")[0]),
          ];
          const detail = `two sockets, ${urls.join(" and ")}, both send ${symbol}, which would mix two instruments as one: give each socket's lines a stream of their own`;
          this.fault = { file, detail };
          return;
        }
      }
    }
  }
}
