import { clipped } from "../../base/wording.js";
import { Read } from "../../model/fields.js";
import type { Venue } from "../../model/venue.js";
import type { Shape } from "../json/layout.js";
import { Scanner } from "../json/scanner.js";
import type { Track } from "../json/tape.js";
import { bases, endItem, firstItem, itemEnds, itemStarts } from "../json/tape.js";
import type { BatchBuilder } from "./batch-builder.js";
import { CellReader, planFor } from "./cell-reader.js";
import type { BodyPlan, PlanContext } from "./frame-plan.js";
import { FramePlan } from "./frame-plan.js";

/** The keys whose strings decide how a line is read, and so belong to its layout. */
function wordKeys({ typeKeys, messages }: Venue): Set<string> {
  const sources = messages.flatMap(({ fields }) => Object.values(fields)).flatMap((field) => field.sources);
  const paths = sources.filter(({ read }) => read === Read.Word).map(({ path }) => path);
  return new Set([...typeKeys, ...paths].map((path) => path.split(/[./]/).at(-1) as string));
}

const bindElement = (shape: Shape, frame: FramePlan): BodyPlan => frame.bindElement(shape);

/** Maps the frames that its scanner has found in a line to rows. */
export class FrameMapper {
  readonly scanner: Scanner;
  private readonly reader: CellReader;
  private readonly out: BatchBuilder;

  constructor(private readonly context: PlanContext) {
    this.out = context.out;
    this.scanner = new Scanner(wordKeys(context.venue), context.out.generator);
    this.reader = new CellReader(this.scanner, context.out);
  }

  /** Returns how many frames the line has. */
  map(): number {
    const { track } = this.scanner;
    for (let item = 0; item < track.item; item++) this.frame(track, item);
    return track.item;
  }

  /** Whether a value of the line is kept whole, with its keys in the order that they came in. */
  keepsJson(): boolean {
    const { track } = this.scanner;
    for (let item = 0; item < track.item; item++)
      if (planFor(track.layoutOf(item), this, this.planFrame).keepsJson) return true;
    return false;
  }

  private readonly planFrame = (shape: Shape): FramePlan => new FramePlan(shape, this.context);

  private frame(track: Track, item: number): void {
    const { out, reader } = this;
    const plan = planFor(track.layoutOf(item), this, this.planFrame);
    const base = bases[item];
    const start = itemStarts[item];
    const end = itemEnds[item];
    const { stamps, body, envelope, typeName } = plan;

    let fault = reader.read(stamps, track, base, out.line);
    if (fault === undefined) {
      const { ts_recv: receivedAt, recorder_seq: recorderSeq } = stamps.cells;
      if (!receivedAt.isAbsent) out.receivedAt = receivedAt.value;
      if (!recorderSeq.isAbsent) out.recorderSeq = recorderSeq.value;
    }
    if (body !== null) {
      out.count(plan.type, 1);
      fault ??= reader.read(body.binding, track, base, out.line) ?? body.writer.write(start, end);
    } else if (envelope !== null) {
      fault ??= reader.read(envelope, track, base, out.line);
      if (fault === undefined) this.elements(plan, track, base + plan.listIndex);
      else out.count(plan.type, 1);
    } else if (typeName !== undefined) {
      out.exclude("unknown", `no declaration for the type "${clipped(typeName)}"`, clipped(typeName), start, end);
      return;
    } else {
      fault = "no message type";
    }
    if (fault !== undefined) out.exclude("invalid", fault, typeName, start, end);
  }

  private elements(frame: FramePlan, track: Track, slot: number): void {
    const { out, reader } = this;
    const inner = track.inner as Track;
    const first = firstItem(slot);
    const last = endItem(slot);
    out.count(frame.type, last - first);
    for (let item = first; item < last; item++) {
      const { binding, writer } = planFor(inner.layoutOf(item), frame, bindElement);
      const start = itemStarts[item];
      const end = itemEnds[item];
      const fault = reader.read(binding, inner, bases[item], out.line) ?? writer.write(start, end);
      if (fault !== undefined) out.exclude("invalid", fault, frame.typeName, start, end);
    }
  }
}
