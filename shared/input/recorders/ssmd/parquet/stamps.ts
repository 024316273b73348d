import { HOUR } from "../../../../base/time.js";

/** How far apart the numbers of two neighbouring rows can be and still show that both are real. */
const NEIGHBOURLY = 10_000;

/** The stamps that a run's rows are merged by, and grouped into messages by. They may be invented. */
export interface StoredStamps {
  seq: Float64Array;
  received: Float64Array;
  /** Exchange time, or else `received`. It is left out where every stamp is real. */
  time: Float64Array | undefined;
  /** Whether `seq` orders these rows against those of other files. */
  isShared: boolean;
}

/**
 * For lines from before the stamps, the recorder invents them: `_received_at` is the start of the hour, and
 * `_nats_seq` counts from 1. This clears those from `seq` and `received`, and returns the stamps as they were.
 * `firstRow` rows of the file come before these.
 */
export function clearInvented(
  seq: Float64Array,
  received: Float64Array,
  exchangeTime: Float64Array,
  firstRow: number,
): StoredStamps {
  const invented = inventedRuns(seq, received);
  if (invented.length === 0 && !seq.includes(Number.NaN)) return { seq, received, time: undefined, isShared: true };

  const time = exchangeTime.map((at, row) => (Number.isNaN(at) ? received[row] : at));
  const stored: StoredStamps = { seq: seq.slice(), received: received.slice(), time, isShared: invented.length === 0 };
  for (const [from, to] of invented) {
    // A count that skips was shared with the hour's other types, and so still gives their order.
    for (let row = from; row < to; row++) stored.isShared ||= seq[row] > (row > from ? seq[row - 1] : firstRow) + 1;
    seq.fill(Number.NaN, from, to);
    received.fill(Number.NaN, from, to);
  }
  return stored;
}

/** Rows received exactly on the hour, unless a row beside them with a real time carries on their numbers. */
function inventedRuns(seq: Float64Array, received: Float64Array): [number, number][] {
  const isOnHour = (row: number): boolean => Number.isInteger(received[row] / HOUR);
  const continues = (real: number, row: number): boolean =>
    !isOnHour(real) && Math.abs(seq[real] - seq[row]) <= NEIGHBOURLY;
  const runs: [number, number][] = [];
  for (let from = 0, to = 1; from < seq.length; from = to++) {
    if (!isOnHour(from)) continue;
    while (to < seq.length && received[to] === received[from]) to++;
    if (!continues(from - 1, from) && !continues(to, to - 1)) runs.push([from, to]);
  }
  return runs;
}
