import { sumOf } from "../../../base/numbers.js";
import { clipped, count, counted, percent } from "../../../base/wording.js";
import { type Batch, DUPLICATE, LIVE, RESTART } from "../../../model/batch.js";
import type { Sample } from "../../../model/result.js";
import { grade, skip } from "../../../model/verdict.js";
import { defineCheck, type Meter, MIN_ROWS, rate, type Scan } from "../check.js";
import { Incidents } from "../incidents.js";
import { type LineTimes, lineTimes } from "../meters/line-times.js";

/** A late message or a snapshot can fill only the newest holes of its scope. Older ones are settled. */
const OPEN_HOLES = 128;

/** One subscription sends in order. Numbers that take turns this often are those of several. */
const COLLISIONS = 3;

interface Hole {
  from: number;
  to: number;
  scope: Scope;
  /** Where the message after it is. */
  place: Omit<Sample, "detail">;
  order: number;
  /** When the messages before and after it came. */
  start: number;
  end: number;
}

/** There can be one for each of a million instruments, so it holds no text. */
interface Scope {
  /** An instrument's id, or for a subscription -2 less its shard. */
  owner: number;
  channel: number;
  /** The recorder's older files have no shard, and so can mix the numbers of several subscriptions. */
  lacksShard: boolean;
  /** Its numbers are one instrument's trades, and nothing else. */
  countsTrades: boolean;
  last: number;
  /** The number that would have come next, had there been no restart. */
  resumesAt: number;
  lastTime: number;
  holes: Hole[];
}

/** Settled holes. */
class Losses {
  missing = 0;
  /** Holes of one number. */
  singles = 0;
  /** All holes, and all but those of one number. */
  readonly all = new Incidents();
  readonly wider = new Incidents();
}

class Sequences implements Meter {
  received = 0;
  restarts = 0;
  gaps = 0;
  collisions = 0;
  readonly trades = { received: 0, missing: 0 };
  readonly losses = { sure: new Losses(), shardless: new Losses() };
  private evidence: Hole[] = [];
  private opened = 0;
  /** By channel, then by owner. */
  private readonly scopes = new Map<number, Map<number, Scope>>();

  constructor(
    private readonly scan: Scan,
    private readonly clock: LineTimes,
  ) {}

  add(batch: Batch): void {
    const { length, line, exchange_seq, first_seq, mode } = batch.sequences;
    const lineClass = batch.lines.class;
    const { times } = this.clock;
    for (let row = 0; row < length; row++) {
      const scope = this.scopeOf(batch, row);
      const seq = exchange_seq[row];
      const first = Number.isNaN(first_seq[row]) ? seq : first_seq[row];
      if (first > scope.last + 1 && mode[row] !== RESTART) {
        // What looked like a restart was a few stale messages, if the numbers go on from where they were.
        if (first !== scope.resumesAt) this.open(scope, first - 1, batch.place(line[row]), times[line[row]]);
        else if (scope.lacksShard) this.collisions++;
      } else if (seq <= scope.last && mode[row] !== RESTART) {
        // A number that comes again in a snapshot, or in a duplicate, says nothing of the connection.
        const isNew = mode[row] === LIVE && lineClass[line[row]] !== DUPLICATE;
        const fills = this.fill(scope, seq);
        if (fills && isNew && scope.lacksShard && !(batch.lines.recorder_step[line[row]] < 0)) this.collisions++;
        if (fills || !isNew) continue;
        this.restarts++;
        scope.resumesAt = scope.last + 1;
        this.settle(scope.holes.splice(0));
      }
      this.received += seq - first + 1;
      if (scope.countsTrades) this.trades.received++;
      scope.last = seq;
      if (times[line[row]] > 0) scope.lastTime = times[line[row]];
    }
  }

  /** Settles every hole that is still open, and gives the first ones as evidence. */
  finish(): Sample[] {
    for (const owners of this.scopes.values()) for (const { holes } of owners.values()) this.settle(holes.splice(0));
    return this.evidence.map((hole) => ({ ...hole.place, detail: this.describe(hole) }));
  }

  private describe({ from, to, scope: { owner, channel } }: Hole): string {
    const subscription = `${owner < -1 ? `shard ${-2 - owner}, ` : ""}subscription ${channel}`;
    const label = owner >= 0 ? clipped(this.scan.names.text(owner)) : subscription;
    return `${label}: ${count(to - from + 1)} missing after ${from - 1}`;
  }

  private scopeOf({ sequences }: Batch, row: number): Scope {
    const instrument = sequences.instrument[row];
    const shard = sequences.shard[row];
    const channel = sequences.channel[row];
    const owner = instrument >= 0 ? instrument : -2 - shard;
    const known = this.scopes.get(channel)?.get(owner);
    if (known) return known;
    const { sequence, table } = this.scan.venue.messages[sequences.type[row]];
    const scope = {
      owner,
      channel,
      lacksShard: shard < 0 && sequence === "subscription",
      countsTrades: sequence === "instrument" && table === "trades",
      last: Number.NaN,
      resumesAt: Number.NaN,
      lastTime: Number.NaN,
      holes: [],
    };
    this.scopes.set(channel, (this.scopes.get(channel) ?? new Map<number, Scope>()).set(owner, scope));
    return scope;
  }

  private open(scope: Scope, to: number, place: Hole["place"], end: number): void {
    scope.holes.push({ from: scope.last + 1, to, scope, place, order: this.opened++, start: scope.lastTime, end });
    if (scope.holes.length > OPEN_HOLES) this.settle(scope.holes.splice(0, OPEN_HOLES / 4));
  }

  private fill({ holes, countsTrades }: Scope, seq: number): boolean {
    const index = holes.findLastIndex(({ from, to }) => from <= seq && seq <= to);
    if (index < 0) return false;
    const hole = holes[index];
    const rest = [
      { ...hole, to: seq - 1 },
      { ...hole, from: seq + 1 },
    ];
    holes.splice(index, 1, ...rest.filter(({ from, to }) => from <= to));
    this.received++;
    if (countsTrades) this.trades.received++;
    return true;
  }

  private settle(holes: readonly Hole[]): void {
    if (holes.length === 0) return;
    for (const hole of holes) {
      const { from, to, scope } = hole;
      const losses = scope.lacksShard ? this.losses.shardless : this.losses.sure;
      losses.missing += to - from + 1;
      if (scope.countsTrades) this.trades.missing += to - from + 1;
      const instrument = scope.owner >= 0 ? this.scan.names.text(scope.owner) : null;
      losses.all.add(instrument, hole.start, hole.end, () => this.describe(hole));
      if (from === to) losses.singles++;
      else losses.wider.add(instrument, hole.start, hole.end, () => this.describe(hole));
    }
    this.gaps += holes.length;
    this.evidence = [...this.evidence, ...holes].sort((a, b) => a.order - b.order).slice(0, this.scan.sampleLimit);
  }
}

export const exchangeSeqGaps = defineCheck({
  name: "exchange_seq_gaps",
  level: "structure",
  about:
    "Gaps in the exchange's own sequence numbers, per subscription or instrument, pooled and carried across files.",
  rule: "Trades that are numbered by instrument must also meet the fail limit alone, so that busy books cannot hide their loss. A restart is not a gap, and a snapshot can fill one. Where the recorder archived none of a control type that uses up numbers, holes of one number at most warn. So do holes in recorder Parquet that has no shard column, and in raw lines with no shard whose subscriptions collide.",
  remedy:
    "The connector fell behind or reconnected, and the venue does not resend. Trades can often be fetched from the venue's REST API.",
  limits: {
    warn: rate(1, "Warn below this coverage"),
    fail: rate(0.95, "Fail below this coverage"),
    min_rows: MIN_ROWS,
  },
  measure: (scan) => new Sequences(scan, scan.shared(lineTimes)),
  judge(scan, limits, meter) {
    const { venue, ledger } = scan;
    const samples = meter.finish();
    const { received, gaps, restarts } = meter;
    const { sure, shardless } = meter.losses;
    const isMixed = scan.source.mixesSubscriptions || meter.collisions >= COLLISIONS;
    const judged = isMixed ? [sure] : [sure, shardless];
    const holes = sure.missing + shardless.missing;
    const mixed = isMixed ? shardless.missing : 0;
    const singles = sumOf(judged.map((losses) => losses.singles));
    if (received === 0) return skip("no message has an exchange sequence number");
    const { unarchivedType = "" } = venue.traits;
    // The recorder's Parquet never has these frames, but its manifest counts any that were archived.
    const unconverted = scan.source.omitted(unarchivedType) ?? 0;
    const archived = unconverted + ledger.typeElements[venue.messages.findIndex(({ type }) => type === unarchivedType)];
    const explained = Math.min(unconverted, holes - mixed);
    const missing = holes - explained;
    const excused = archived === 0 ? singles : 0;
    const expected = received + holes;
    const coverage = (received + explained) / expected;
    const bounds = `${limits.warn === 1 ? "any gap warns" : `warn limit ${percent(limits.warn)}`}, fail limit ${percent(limits.fail)}`;
    const fails = (received + explained + excused) / (expected - mixed) < limits.fail;
    const { trades } = meter;
    const ofTrades = 1 - trades.missing / Math.max(trades.received + trades.missing, limits.min_rows, 1);
    const hidden = !fails && ofTrades < limits.fail;
    const causes = [
      hidden && `; of trades alone, ${percent(ofTrades)} did`,
      excused > 0 &&
        `; ${counted(excused, "is a single number", "are single numbers")}, as when the recorder does not archive "${unarchivedType}" frames`,
      explained > 0 && `; ${count(explained)} more went to "${unarchivedType}" frames, which are not converted`,
      mixed > 0 &&
        `; ${counted(mixed, "is", "are")} in files with no shard column or field, where subscriptions cannot be told apart`,
    ];
    const incidents = judged.flatMap(({ all, wider }) => (excused + explained > 0 ? wider : all).list());
    return {
      status: grade(fails || hidden, coverage < limits.warn),
      detail: `${percent(coverage)} of exchange sequence numbers arrived (${count(missing)} of ${count(expected)} missing; ${bounds})${causes.filter(Boolean).join("")}`,
      metrics: { coverage, missing, expected, gaps, restarts },
      samples: missing > 0 ? samples : [],
      incidents: missing > 0 ? incidents : [],
    };
  },
});
