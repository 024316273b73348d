import { FACTOR, mix } from "../../base/bytes.js";
import { sumOf } from "../../base/numbers.js";
import { compareText } from "../../base/wording.js";
import type { RowsOf } from "../../model/batch.js";
import { FROM_SNAPSHOT, LIVE, RESTART } from "../../model/batch.js";
import type { Names } from "../../model/columns/names.js";
import type { Affected } from "../../model/tables.js";
import { AFFECTED } from "../../model/tables.js";
import { joinsById, type Venue } from "../../model/venue.js";
import type { ClosingState } from "../state/closing-state.js";
import { packNumbers, unpackInts } from "../state/closing-state.js";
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
  /** The number of its last message that is no part of the sequence. */
  whole: number;
  /** As the day before left it. `doubted` is when a loss came after its last message, or NaN. */
  opened: Record<"last" | "whole" | "time" | "doubted", number> | undefined;
  // `SequenceGaps` keeps the rest.
  /** The time and the `source_line` of its last message. The line is -1 if that came on an earlier day. */
  time: number;
  line: number;
  /** A bit for each of `AFFECTED` that it has numbered. */
  tables: number;
}

/** About this many of the newest frames are known if they come again. A slot holds the digest of one. */
const SLOTS = 2 ** 20;
/** And this many if they come again after midnight. */
const CARRIED = 2 ** 14;
const RECENT_SCOPES = 2 ** 12;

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
  /** The slots of the newest frames, as a ring. */
  private readonly newest = new Int32Array(CARRIED);
  private marked = 0;
  /** For each message type: its frames have no time of their own, so a new connection can send the very same. */
  private readonly isTimeless: boolean[];
  private readonly hasTradeIds: boolean[];
  /** For each message type: its snapshots are fetched beside the updates, and joined to them by their id. */
  readonly isJoined: boolean[];
  /** The scope of the line before, and how many lines there have been. */
  private latest = -1;
  private latestLine = -2;

  constructor(
    { messages, traits }: Pick<Venue, "messages" | "traits">,
    private readonly names: Names,
    opening?: Pick<ClosingState, "scopes" | "frames">,
  ) {
    this.isTimeless = messages.map(({ kind, fields }) => kind !== "data" || fields.is_snapshot?.fallback === 1);
    this.hasTradeIds = messages.map(({ fields }) => fields.trade_id !== undefined);
    this.isJoined = messages.map((message) => joinsById({ traits }, message));
    for (const { instrument, shard, channel, last, whole, time, doubted, tables } of opening?.scopes ?? []) {
      const scope = this.scopeOf(instrument === null ? -1 : names.idOf(instrument), shard, channel);
      Object.assign(scope, {
        last,
        whole,
        time,
        opened: { last, whole, time, doubted },
        tables: sumOf(tables.map((table) => 1 << AFFECTED.indexOf(table))),
      });
    }
    const frames = unpackInts(opening?.frames ?? "");
    for (let at = 0; at < frames.length; at += 2) this.marks[frames[at]] = frames[at + 1];
  }

  /** Fills in `scope` and `step`, and returns the lines that repeat a frame. `firstLine` counts the lines before. */
  follow(rows: RowsOf<"sequences">, lines: RowsOf<"lines">, firstLine: number): number[] {
    const { length, line, type, instrument, shard, channel, exchange_seq, first_seq, previous_seq, mode, step } = rows;
    const { marks, newest } = this;
    const repeated: number[] = [];
    for (let row = 0; row < length; row++) {
      const at = line[row];
      if (lines.recorder_step[at] === REDELIVERED || (repeated.length > 0 && repeated[repeated.length - 1] === at))
        continue;
      const scope = this.recentScope(instrument[row], shard[row], channel[row]);
      const seq = exchange_seq[row];
      // A snapshot that is joined by its id is no part of the sequence, though an update has the same number.
      const isApart = mode[row] === RESTART && this.isJoined[type[row]];
      const slot = slotOf(scope, seq) ^ (isApart ? SLOTS / 2 : 0);
      const mark = lines.digest[at] || 1;
      rows.scope[row] = scope.id;
      if ((isApart || seq <= scope.last) && marks[slot] === mark && (row === 0 || line[row - 1] !== at)) {
        const follows = scope.id === this.latest && this.latestLine === firstLine + at - 1;
        // A whole book or a quote can be sent again while nothing changes, but never after a newer one.
        const isOld = isApart ? seq < scope.whole : follows || (mode[row] === LIVE && !this.isTimeless[type[row]]);
        // A trade with an id is left to the search for repeated trades, which goes element by element.
        if (isOld && !this.hasTradeIds[type[row]]) {
          repeated.push(at);
          continue;
        }
      }
      this.latest = scope.id;
      this.latestLine = firstLine + at;
      const before = numberBefore(seq, first_seq[row], previous_seq[row]);
      step[row] = isApart ? Number.NaN : before + 1 - scope.last;
      if (mode[row] === FROM_SNAPSHOT && seq <= scope.last) continue;
      marks[slot] = mark;
      newest[this.marked++ & (CARRIED - 1)] = slot;
      if (isApart) scope.whole = seq;
      else scope.last = seq;
    }
    return repeated;
  }

  /** A name for the scope that, unlike its id, is the same on every day. */
  keyOf({ instrument, shard, channel }: Scope): string {
    return `${channel} ${shard} ${instrument < 0 ? "" : this.names.text(instrument)}`;
  }

  /** `doubted` gives the time of a loss that the scope's numbers have not ruled out, or NaN. */
  close(isKept: (scope: Scope) => boolean, doubted: (scope: Scope) => number): Pick<ClosingState, "scopes" | "frames"> {
    const scopes = this.scopes
      .filter((scope) => !(Number.isNaN(scope.last) && Number.isNaN(scope.whole)) && isKept(scope))
      .map((scope) => ({ scope, key: this.keyOf(scope) }))
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ scope }) => {
        const { instrument, shard, channel, last, whole, time } = scope;
        const name = instrument < 0 ? null : this.names.text(instrument);
        // With no sequence yet, there is nothing that its next number could confirm.
        const times = Number.isNaN(last) ? { time: last, doubted: last } : { time, doubted: doubted(scope) };
        return { instrument: name, shard, channel, last, whole, ...times, tables: tablesOf(scope) };
      });
    const sorted = this.newest.subarray(0, this.marked).toSorted();
    const slots = sorted.filter((slot, at) => slot !== sorted[at - 1]);
    const frames = new Int32Array(2 * slots.length).map((_, at) =>
      at % 2 ? this.marks[slots[at >> 1]] : slots[at >> 1],
    );
    return { scopes, frames: packNumbers(frames) };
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
      whole: Number.NaN,
      opened: undefined,
      time: Number.NaN,
      line: -1,
      tables: 0,
    };
    this.scopes.push(scope);
    this.known.set(channel, owners.set(owner, scope));
    return scope;
  }
}

export const tablesOf = ({ tables }: Pick<Scope, "tables">): Affected[] =>
  AFFECTED.filter((_, bit) => tables & (1 << bit));
