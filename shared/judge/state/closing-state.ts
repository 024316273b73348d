import { z } from "zod";
import { bufferOf } from "../../base/bytes.js";
import { compareText } from "../../base/wording.js";
import { LOSS_CAUSES } from "../../model/loss.js";
import { AFFECTED } from "../../model/tables.js";

/** What a day hands to the next. It is keyed by names and in order of them, so the same state has the same bytes. */

export const CLOSING_FORMAT = 1;

/** JSON has null for NaN. */
export const maybeNumber = z
  .number()
  .nullable()
  .transform((value) => value ?? Number.NaN);
const n = z.number();
const exact = z.tuple([n, n]);

/** What lifecycle messages have said of a market. */
const terms = z
  .object({
    title: z.string(),
    outcome: z.string(),
    tick_size: exact,
    open_ts: n,
    close_ts: n,
    settlement_value: exact,
    settled_ts: n,
  })
  .partial();
export type Terms = z.infer<typeof terms>;

const book = z.object({
  instrument: z.string(),
  /** Each side from its best level, as the four doubles of a `Levels`. */
  bids: z.base64(),
  asks: z.base64(),
  /** Why it is not trusted, and whether that is a known loss. */
  untrusted: z.object({ why: z.string(), isLost: z.boolean(), cause: z.enum(LOSS_CAUSES).optional() }).nullable(),
  /** When a loss came that its next update may yet rule out. Where a state lacks this, its sequence's holds. */
  doubted: maybeNumber.optional(),
  /** The venue stated it during the day, so it owes nothing to the day before. */
  restated: z.boolean().optional(),
  /** The key of the sequence that numbers its updates. */
  scope: z.string().nullable(),
  /** The clocks of its last update, when that came, its latest change and snapshot, and when it was last known to be right. */
  times: z.array(maybeNumber).length(6),
  depth: z.array(n),
  places: z.array(n),
});
export type CarriedBook = z.infer<typeof book>;

const closingState = z.object({
  format: z.literal(CLOSING_FORMAT),
  id: z.string(),
  window: z.object({ start: n, end: n }),
  instruments: z.array(
    z.object({
      instrument: z.string(),
      market: z.string().nullable(),
      seen: n,
      /** Its last stated quote, and the price of its last live trade. */
      bid: maybeNumber,
      ask: maybeNumber,
      price: maybeNumber,
      facts: terms,
    }),
  ),
  books: z.array(book),
  /** Of a ticker that sends only changes: each side's price and size, and 1 if it has been sent since the last loss. */
  changing_quotes: z.array(z.object({ instrument: z.string(), sides: z.array(n).length(6) })).default([]),
  /** The instruments whose last quote came before a loss. */
  stale_quotes: z.array(z.string()).default([]),
  /** The end of the last loss that took every table, and its cause if no line has come since to end it. */
  last_loss: z.object({ end: n, open: z.enum(LOSS_CAUSES).optional() }).optional(),
  /** The recorder's highest number, and the digest of each of the last lines up to it. */
  recorder: z.object({ high: n, marks: z.base64(), unstamped: n }).nullable(),
  scopes: z.array(
    z.object({
      instrument: z.string().nullable(),
      shard: n,
      channel: n,
      last: maybeNumber,
      whole: maybeNumber.default(Number.NaN),
      time: maybeNumber,
      /** When a loss came that its numbers have not yet ruled out. */
      doubted: maybeNumber,
      tables: z.array(z.enum(AFFECTED)),
    }),
  ),
  /** The last frames that the exchange numbered, each as a hash of its scope and number, and its digest. */
  frames: z.base64().default(""),
  /** By the key of a subscription's scope: whether it gives NO orders at their YES price. */
  yes_priced: z.record(z.string(), z.boolean()),
  /** The trades that can come again, each as two hashes and a time. All that are later than `since` are here. */
  trades: z.array(z.object({ instrument: z.string(), since: n, keys: z.base64() })),
  /** When the last line came, and each shard's last data. A recorder with no shards has -1. */
  time: maybeNumber,
  shards: z.array(z.object({ shard: n, live: maybeNumber })),
  /**
   * Set if this state was patched, because its day's raw files are gone and the day could not be judged again. It names
   * the original closing state, and the state that the day opened from.
   */
  amends: z.object({ closing: z.string(), opening: z.string() }).optional(),
  /** The closing states of a joined day's standbys. */
  joined: z.unknown().optional(),
  /** What the venue's declaration remembers of earlier lines. */
  venue: z.looseObject({}).optional(),
  /** What the meters carry, each under the name of its check. */
  checks: z.record(z.string(), z.unknown()),
});
export type ClosingState = z.infer<typeof closingState>;

export const closingText = (state: ClosingState): string => JSON.stringify(state);

/** Undefined for one that is damaged, or of a version that this release does not know. */
export function parseClosing(text: string): ClosingState | undefined {
  try {
    return closingState.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export const packNumbers = (numbers: Float64Array | Int32Array): string => bufferOf(numbers).toString("base64");

const bytesOf = (text: string): ArrayBuffer => new Uint8Array(Buffer.from(text, "base64")).buffer;
export const unpackDoubles = (text: string): Float64Array => new Float64Array(bytesOf(text));
export const unpackInts = (text: string): Int32Array => new Int32Array(bytesOf(text));

export const byInstrument = <T extends { instrument: string }>(entries: T[]): T[] =>
  entries.sort((a, b) => compareText(a.instrument, b.instrument));

/** Each of an instrument's trades in a closing state, as its two hashes and its time. */
export function* unpackTrades(keys: string): Generator<Float64Array> {
  const numbers = unpackDoubles(keys);
  for (let at = 0; at < numbers.length; at += 3) yield numbers.subarray(at, at + 3);
}
