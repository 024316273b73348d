import type { Batch } from "../../../model/batch.js";
import { BOOK_SIDES } from "../../../model/tables.js";
import { BookRebuild } from "../../book/rebuild.js";
import type { Tops } from "../../book/tops.js";
import type { Fault, FaultListener } from "../../book/trust.js";
import type { Meter, Scan } from "../check.js";
import { type Extent, extent } from "../meters/extent.js";
import { Evidence, shown } from "./evidence.js";

function describe({ kind, bid, ask, checksum, stated, level }: Fault): string {
  const rebuilt = `bid ${shown(bid)} and ask ${shown(ask)}`;
  switch (kind) {
    case "negative_level":
      return `a size of ${shown(level.size)} takes the ${BOOK_SIDES[level.side]} at ${shown(level.price)} below 0`;
    case "crossed":
      return `the rebuilt book is left crossed, with ${rebuilt}; a bid should not be above the ask`;
    case "stated_best":
      return `the rebuilt book has ${rebuilt}; the venue states bid ${shown(stated.bid)} and ask ${shown(stated.ask)}`;
    case "checksum":
      return `the rebuilt book's checksum is ${checksum}; the venue states ${stated.checksum}`;
  }
}

/** The one replay of the books that market checks share: its tops for each batch, and what went wrong in it. */
export class ReplayedBooks implements Meter, FaultListener {
  readonly rebuild: BookRebuild;
  readonly tops: Tops;
  readonly evidence: Evidence;
  /** Those whose book went wrong. */
  readonly instruments = new Set<number>();
  private readonly extent: Extent;

  constructor(scan: Scan) {
    this.rebuild = new BookRebuild(scan.venue.traits.book ?? {}, scan.names, this);
    this.tops = this.rebuild.tops;
    this.evidence = new Evidence(scan);
    this.extent = scan.shared(extent);
  }

  add(batch: Batch): void {
    this.rebuild.add(batch);
  }

  wentWrong(fault: Fault): void {
    this.instruments.add(fault.instrument);
    // One lost update can spoil thousands after it. The first of each run is the one worth reading.
    this.evidence.sample(fault, () => describe(fault));
  }

  untrusted(fault: Fault, end: number): void {
    // A snapshot can have no time, and is then taken to be as early as the recording.
    const time = Number.isNaN(fault.time) ? this.extent.first : fault.time;
    const until = Number.isNaN(end) ? Math.max(time, this.extent.last) : end;
    this.evidence.incident({ ...fault, time }, until, () => `untrusted book: ${describe(fault)}`);
  }
}

export const replayedBooks = (scan: Scan): ReplayedBooks => new ReplayedBooks(scan);
