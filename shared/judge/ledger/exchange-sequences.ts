import { FACTOR, mix } from "../../base/bytes.js";
import { sumOf } from "../../base/numbers.js";
import { compareText } from "../../base/wording.js";
import type { RowsOf } from "../../model/batch.js";
import { FROM_SNAPSHOT, LIVE, RESTART } from "../../model/batch.js";
import type { Names } from "../../model/columns/names.js";
import type { Affected } from "../../model/tables.js";
import { AFFECTED } from "../../model/tables.js";
import type { Venue } from "../../model/venue.js";
import type { ClosingState } from "../chain/closing-state.js";
import { packNumbers, unpackInts } from "../chain/closing-state.js";
import { REDELIVERED } from "./recorder-sequence.js";

/** What one run of the exchange's numbers counts within: an instrument's table, a subscription or a connection. */
export interface Scope {
  id: number;
  /** -1 for a subscription or a connection, which has a `shard` if the recorder gives one. */
  instrument: number;
  shard: number;
  channel: number;
  hash: number;
  last: number;
  /** Its last number and time on the day before. */
  opened: { last: number; time: number } | undefined;
  /** These three are kept by `Breaks`: when its last message came, how many losses there had been by then, and a bit for each of `AFFECTED` that it has numbered. */
  time: number;
  lossesSeen: number;
  tables: number;
}

/** About this many of the newest frames are known if they come again. A slot holds the digest of one. */
const SLOTS = 2 ** 20;
const RECENT_SCOPES = 2 ** 12;
const CARRIED_OF_INSTRUMENT = 32;
const CARRIED_OF_SUBSCRIPTION = 1024;

const slotOf = ({ hash }: Scope, seq: number): number => (hash + (seq | 0)) & (SLOTS - 1);

/** The number that a message follows: the one that it states, or else the one below the first that it covers. */
export function numberBefore(seq: number, first: number, previous: number): number {
  return Number.isNaN(previous) ? (Number.isNaN(first) ? seq : first) - 1 : previous;
}

/** Follows the exchange's numbers, and finds the frames that came before under the same one. */
export class ExchangeSequences {
  readonly scopes: Scope[] = [];
  /** By channel, then by instrument, or for a subscription by -2 less its shard. */
  private readonly known = new Map<number, Map<number, Scope>>();
  /** The id of the scope that was last looked up with each hash. */
  private readonly recent = new Int32Array(RECENT_SCOPES);
  private readonly marks = new Int32Array(SLOTS);
  /** For each message type: its frames have no time of their own, so a new connection can send the very same. */
  private readonly isTimeless: boolean[];
  private readonly hasTradeIds: boolean[];
  private readonly joinsById: boolean;
  /** The scope of the line before, and how many lines there have been. */
  private latest = -1;
  private latestLine = -2;

  constructor(
    { messages, traits }: Pick<Venue, "messages" | "traits">,
    private readonly names: Names,
    opening: ClosingState["scopes"] = [],
  ) {
    this.isTimeless = messages.map(({ kind, fields }) => kind !== "data" || fields.is_snapshot?.fallback === 1);
    this.hasTradeIds = messages.map(({ fields }) => fields.trade_id !== undefined);
    this.joinsById = traits.book?.joinsById === true;
    for (const { instrument, shard, channel, last, time, tables, marks } of opening) {
      const scope = this.scopeOf(instrument === null ? -1 : names.idOf(instrument), shard, channel);
      Object.assign(scope, {
        last,
        time,
        opened: { last, time },
        tables: sumOf(tables.map((table) => 1 << AFFECTED.indexOf(table))),
      });
      for (const [back, mark] of unpackInts(marks).entries())
        if (mark !== 0) this.marks[slotOf(scope, last - back)] = mark;
    }
  }

  /** Fills in `scope` and `step`, and returns the lines that repeat a frame. `firstLine` counts the lines before. */
  follow(rows: RowsOf<"sequences">, lines: RowsOf<"lines">, firstLine: number): number[] {
    const { length, line, type, instrument, shard, channel, exchange_seq, first_seq, previous_seq, mode, step } = rows;
    const { marks } = this;
    const repeated: number[] = [];
    for (let row = 0; row < length; row++) {
      const at = line[row];
      if (lines.recorder_step[at] === REDELIVERED || (repeated.length > 0 && repeated[repeated.length - 1] === at))
        continue;
      const scope = this.recentScope(instrument[row], shard[row], channel[row]);
      const seq = exchange_seq[row];
      const slot = slotOf(scope, seq);
      const mark = lines.digest[at] || 1;
      rows.scope[row] = scope.id;
      if (seq <= scope.last && marks[slot] === mark && (row === 0 || line[row - 1] !== at)) {
        const follows = scope.id === this.latest && this.latestLine === firstLine + at - 1;
        // A trade with an id is left to the search for repeated trades, which goes element by element.
        if (!this.hasTradeIds[type[row]] && (follows || (mode[row] === LIVE && !this.isTimeless[type[row]]))) {
          repeated.push(at);
          continue;
        }
      }
      this.latest = scope.id;
      this.latestLine = firstLine + at;
      const before = numberBefore(seq, first_seq[row], previous_seq[row]);
      // A snapshot that is joined by its id is no part of the sequence.
      const isApart = mode[row] === RESTART && this.joinsById;
      step[row] = isApart ? Number.NaN : before + 1 - scope.last;
      if (isApart || (mode[row] === FROM_SNAPSHOT && seq <= scope.last)) continue;
      marks[slot] = mark;
      scope.last = seq;
    }
    return repeated;
  }

  /** The same on every day. */
  keyOf({ instrument, shard, channel }: Scope): string {
    return `${channel} ${shard} ${instrument < 0 ? "" : this.names.text(instrument)}`;
  }

  /** `doubted` gives the time of a loss that the scope's numbers have not ruled out, or NaN. */
  close(isKept: (scope: Scope) => boolean, doubted: (scope: Scope) => number): ClosingState["scopes"] {
    return this.scopes
      .filter((scope) => !Number.isNaN(scope.last) && isKept(scope))
      .map((scope) => ({ scope, key: this.keyOf(scope) }))
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ scope }) => {
        const { instrument, shard, channel, last, time } = scope;
        const length = Math.max(0, Math.min(last, instrument < 0 ? CARRIED_OF_SUBSCRIPTION : CARRIED_OF_INSTRUMENT));
        const marks = packNumbers(Int32Array.from({ length }, (_, back) => this.marks[slotOf(scope, last - back)]));
        const name = instrument < 0 ? null : this.names.text(instrument);
        return {
          instrument: name,
          shard,
          channel,
          last,
          time,
          doubted: doubted(scope),
          tables: tablesOf(scope),
          marks,
        };
      });
  }

  private recentScope(instrument: number, shard: number, channel: number): Scope {
    const slot = ((instrument >= 0 ? instrument : shard) + Math.imul(channel, FACTOR)) & (RECENT_SCOPES - 1);
    const guess = this.scopes.length > 0 ? this.scopes[this.recent[slot]] : null;
    if (guess?.instrument === instrument && guess.channel === channel && (instrument >= 0 || guess.shard === shard))
      return guess;
    const scope = this.scopeOf(instrument, shard, channel);
    this.recent[slot] = scope.id;
    return scope;
  }

  private scopeOf(instrument: number, given: number, channel: number): Scope {
    const shard = instrument >= 0 ? -1 : given;
    const owner = instrument >= 0 ? instrument : -2 - shard;
    const owners = this.known.get(channel) ?? new Map<number, Scope>();
    const found = owners.get(owner);
    if (found) return found;
    const hash = mix(mix(instrument >= 0 ? this.names.hash(instrument) : shard, 0, FACTOR), channel, FACTOR);
    const id = this.scopes.length;
    const scope = {
      id,
      instrument,
      shard,
      channel,
      hash,
      last: Number.NaN,
      opened: undefined,
      time: Number.NaN,
      lossesSeen: 0,
      tables: 0,
    };
    this.scopes.push(scope);
    this.known.set(channel, owners.set(owner, scope));
    return scope;
  }
}

export const tablesOf = ({ tables }: Pick<Scope, "tables">): Affected[] =>
  AFFECTED.filter((_, bit) => tables & (1 << bit));
