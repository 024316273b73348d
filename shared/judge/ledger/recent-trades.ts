import { grown } from "../../base/bytes.js";
import type { Window } from "../../base/time.js";
import type { Names } from "../../model/columns/names.js";
import type { ClosingState } from "../state/closing-state.js";
import { byInstrument, packNumbers, unpackTrades } from "../state/closing-state.js";

/** More than any venue's snapshot replays of one instrument. */
const OF_INSTRUMENT = 128;
/** How many of the stream's last trades are kept, for lines that are written again just after midnight. */
const OF_ALL = 4096;
/** Two hashes of a trade's id, its time and its instrument. */
const WIDTH = 4;

/** The newest trades, up to a number. */
class Ring {
  private entries = new Float64Array(4 * WIDTH);
  private added = 0;
  /** The time of the newest trade that was dropped to make room. */
  forgotten = Number.NEGATIVE_INFINITY;

  constructor(private readonly most: number) {}

  add(key0: number, key1: number, time: number, instrument: number): void {
    const at = WIDTH * (this.added % this.most);
    if (at === this.entries.length) this.entries = grown(this.entries, at + WIDTH);
    const { entries } = this;
    if (this.added++ >= this.most && entries[at + 2] > this.forgotten) this.forgotten = entries[at + 2];
    entries[at] = key0;
    entries[at + 1] = key1;
    entries[at + 2] = time;
    entries[at + 3] = instrument;
  }

  *[Symbol.iterator](): Generator<Float64Array> {
    for (let n = 0; n < Math.min(this.added, this.most); n++) yield this.entries.subarray(WIDTH * n, WIDTH * (n + 1));
  }
}

/** The trades that can come again after midnight: those that the day before handed on, and those that this one will. */
export class RecentTrades {
  /** By instrument, its `keys` in the closing state. They are unpacked when first asked for, which is seldom. */
  private readonly earlier = new Map<number, string | Set<string>>();
  private latestEarlier = Number.NEGATIVE_INFINITY;
  private readonly since = new Map<number, number>();
  private readonly all = new Ring(OF_ALL);
  private readonly ofInstrument = new Map<number, Ring>();

  constructor(
    private readonly names: Names,
    private readonly window: Window,
    /** Whether the venue's snapshots replay trades. */
    private readonly areReplayed: boolean,
    private readonly opening: ClosingState | undefined,
  ) {
    for (const { instrument, since, keys } of opening?.trades ?? []) {
      const id = names.idOf(instrument);
      this.since.set(id, since);
      this.earlier.set(id, keys);
      for (const [key0, key1, time] of unpackTrades(keys)) {
        if (time > this.latestEarlier) this.latestEarlier = time;
        if (time >= window.start) this.add(id, key0, key1, time);
      }
    }
  }

  cameBefore(instrument: number, key0: number, key1: number, time: number): boolean {
    if (time > this.latestEarlier) return false;
    const keys = this.earlier.get(instrument) ?? "";
    const known = typeof keys === "string" ? new Set(Array.from(unpackTrades(keys), (key) => key.join())) : keys;
    this.earlier.set(instrument, known);
    // A venue may use an id again on another day, so the time is part of each key.
    return known.has([key0, key1, time].join());
  }

  /** Whether the day before would have handed on a trade of this time, had it been given one. */
  wouldBeKnown(instrument: number, time: number): boolean {
    return this.opening !== undefined && time > (this.since.get(instrument) ?? this.opening.window.start - 1);
  }

  add(instrument: number, key0: number, key1: number, time: number): void {
    if (!this.areReplayed) return void this.all.add(key0, key1, time, instrument);
    let ring = this.ofInstrument.get(instrument);
    if (ring === undefined) {
      ring = new Ring(OF_INSTRUMENT);
      this.ofInstrument.set(instrument, ring);
    }
    ring.add(key0, key1, time, instrument);
  }

  close(): ClosingState["trades"] {
    const keys = new Map<number, number[]>();
    for (const ring of [this.all, ...this.ofInstrument.values()]) {
      for (const [key0, key1, time, id] of ring)
        if (!keys.get(id)?.push(key0, key1, time)) keys.set(id, [key0, key1, time]);
    }
    return byInstrument(
      [...keys].map(([id, numbers]) => ({
        instrument: this.names.text(id),
        since: Math.max(this.window.start - 1, (this.ofInstrument.get(id) ?? this.all).forgotten),
        keys: packNumbers(Float64Array.from(numbers)),
      })),
    );
  }
}
