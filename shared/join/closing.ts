import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { distrustStale } from "../judge/incidents/stale-opening.js";
import {
  type ClosingState,
  closingText,
  packNumbers,
  parseClosing,
  unpackDoubles,
} from "../judge/state/closing-state.js";
import { type Incident, incident } from "../model/result.js";
import { standbyIncident } from "./plan.js";
import type { Walk } from "./walk.js";

/**
 * Each recording opens from its own closing state. A day still has only one to store, name and chain: that of its first
 * member, with the others inside it.
 */

const joinedState = z.object({
  format: z.literal(1),
  /** The stream whose state this is inside. */
  outer: z.string(),
  /** By stream, the text of each other recording's state. */
  others: z.record(z.string(), z.string()),
  /** By stream, for those that were joined: the incidents that each had alone. */
  incidents: z.record(z.string(), z.array(incident)),
  /** The standbys that mostly disagreed with the first member. */
  unlike: z.array(z.string()).optional(),
  /** See `Midnight`. */
  published: z.base64(),
});

/** Bounds the size of a closing state. A recording with more incidents vouches for nothing once its day is over. */
const MOST_CARRIED = 5000;

export interface Openings {
  of(stream: string): ClosingState | string | undefined;
  /** Where a recording could not be trusted before `midnight`. */
  incidentsOf(stream: string, midnight: number): Incident[];
  published: Float64Array | undefined;
  /** The closing state of the day before, if that day was made from the stream's own recording. */
  ofOwnDay: ClosingState | undefined;
}

/** `given` is the closing state of the day before, or why there is none. `own` is the day's own stream. */
export function openingsOf(given: ClosingState | string | undefined, own: string): Openings {
  const joined = typeof given === "object" ? joinedState.safeParse(given.joined).data : undefined;
  const others = new Map(Object.entries(joined?.others ?? {}));
  const incidents = new Map(Object.entries(joined?.incidents ?? { [own]: [] }));
  const absence = (stream: string): string => `"${stream}" has no recording of the day before`;
  return {
    of(stream) {
      if (typeof given !== "object" || stream === (joined?.outer ?? own)) return given;
      return parseClosing(others.get(stream) ?? "") ?? absence(stream);
    },
    incidentsOf(stream, midnight) {
      const all = incidents.get(stream) ?? [standbyIncident({ start: 0, end: midnight }, absence(stream))];
      return all.flatMap((one) =>
        one.ts_start < midnight ? { ...one, ts_end: Math.min(one.ts_end, midnight - 1) } : [],
      );
    },
    published: joined && unpackDoubles(joined.published),
    ofOwnDay: typeof given === "object" && (joined?.outer ?? own) === own ? given : undefined,
  };
}

/** What an earlier day shows of a stream, to hold a standby against while the stream's own recording is absent. */
export interface Precedent {
  date: string;
  instruments: ReadonlySet<string>;
  unlike: readonly string[];
}

export function precedentOf(closing: ClosingState): Precedent {
  const { others = {}, incidents = {}, unlike = [] } = joinedState.safeParse(closing.joined).data ?? {};
  const members = Object.keys(incidents).flatMap((stream) => parseClosing(others[stream]) ?? []);
  const instruments = [closing, ...members].flatMap((state) => state.instruments.map(({ instrument }) => instrument));
  return { date: closing.id.slice(-10), instruments: new Set(instruments), unlike };
}

/** `distrustStale`, for each recording of a day that opened from `used` and cannot be judged again from `now`. */
export function distrustStaleInEach(
  closing: ClosingState,
  used: ClosingState,
  now: ClosingState,
  own: string,
): ClosingState {
  const openings = [used, now].map((opening) => openingsOf(opening, own));
  const amend = (stream: string, state: ClosingState): ClosingState => {
    const [before, after] = openings.map((opening) => opening.of(stream));
    return typeof before === "object" && typeof after === "object" ? distrustStale(state, before, after) : state;
  };
  const joined = joinedState.safeParse(closing.joined).data;
  if (!joined) return amend(own, closing);
  for (const [stream, text] of Object.entries(joined.others)) {
    const state = parseClosing(text);
    const amended = state && amend(stream, state);
    if (amended && !isDeepStrictEqual(amended, state)) joined.others[stream] = closingText(amended);
  }
  return { ...amend(joined.outer, closing), joined };
}

export interface Closed {
  stream: string;
  state: ClosingState | undefined;
}

/** The first member comes first in `closed`. `id` is the dataset's. */
export function joinedClosing(
  id: string,
  closed: readonly Closed[],
  { members, events }: Walk,
  unlike: string[],
): ClosingState | undefined {
  const [outer, ...others] = closed;
  const carried = members.filter(({ incidents }) => incidents.length <= MOST_CARRIED);
  const joined: z.infer<typeof joinedState> = {
    format: 1,
    outer: outer.stream,
    others: Object.fromEntries(others.flatMap(({ stream, state }) => (state ? [[stream, closingText(state)]] : []))),
    incidents: Object.fromEntries(carried.map(({ stream, incidents }) => [stream, [...incidents]])),
    ...(unlike.length > 0 && { unlike }),
    published: packNumbers(Float64Array.from(events.flatMap(({ published }) => published))),
  };
  return outer.state && { ...outer.state, id, joined };
}
