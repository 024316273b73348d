import { pathsOf, Read } from "../../model/fields.js";
import type { Recorder } from "../../model/recorder.js";
import type { Frame, Message, Venue } from "../../model/venue.js";
import type { KeySorter } from "../json/key-sorter.js";
import { type Shape, shapeAt } from "../json/layout.js";
import type { BatchBuilder } from "./batch-builder.js";
import { Binding, type FramePart } from "./binding.js";
import { RowWriter } from "./row-writer.js";

/** A body or an element, from the tape to its rows. */
export interface BodyPlan {
  binding: Binding;
  writer: RowWriter;
}

/** What all the plans of one scanner's layouts share. */
export interface PlanContext {
  venue: Venue;
  recorder: Recorder;
  out: BatchBuilder;
  /** Set where the scanner reads this sorter's copies of lines. */
  sorter?: KeySorter;
}

const inEnvelope = (path: string): string | undefined => (path.startsWith("/") ? path.slice(1) : undefined);
const inElement = (path: string): string | undefined => (path.startsWith("/") ? undefined : path);

function frameOf(shape: Shape, sorter: KeySorter | undefined): Frame {
  const at = (path: string): Shape | undefined => {
    sorter?.keep(path);
    return shapeAt(shape, path);
  };
  return {
    has: (path) => at(path) !== undefined,
    word(path) {
      const value = at(path);
      return (value?.token === "string" && value.word) || undefined;
    },
  };
}

/** How to decode the frames of one layout. */
export class FramePlan {
  /** The type that the frame names. */
  readonly typeName: string | undefined;
  /** Its index in the venue's messages, or -1 if it is not declared. */
  readonly type: number;
  readonly message: Message | undefined;
  readonly stamps: Binding;
  /** Whether a value is kept whole, with its keys in the order that they came in. */
  readonly keepsJson: boolean;
  /** Set for a message with one body. */
  readonly body: BodyPlan | null = null;
  /** Set for a message with a list of elements, which is value `listIndex` of the frame. */
  readonly envelope: Binding | null = null;
  readonly listIndex: number = -1;
  private readonly listPath: string = "";

  constructor(
    shape: Shape,
    private readonly context: PlanContext,
  ) {
    const { venue, recorder, out, sorter } = context;
    this.typeName = shape.token === "object" ? venue.identify(frameOf(shape, sorter)) : undefined;
    this.type = venue.messages.findIndex(({ type }) => type === this.typeName);
    this.message = venue.messages[this.type];
    const stamps = { type: this.typeName ?? "", shape, fields: recorder.stamps, unused: undefined, label: "" };
    this.stamps = new Binding({ ...stamps, locate: (path) => path }, out.issues);
    const sources = Object.values(this.message?.fields ?? {}).flatMap((field) => field.sources);
    this.keepsJson = sources.some(({ read }) => read === Read.Json);
    if (!this.message) return;

    const { body, elements } = this.message;
    if (!elements) {
      const locate = (path: string): string => inEnvelope(path) ?? [body, path].filter(Boolean).join(".");
      this.body = this.bindBody({ ...this.partOf(shape), locate });
      return;
    }
    const part = { ...this.partOf(shape, elements), locate: inEnvelope, needsOneOf: undefined, isEnvelope: true };
    this.envelope = new Binding(part, out.issues);
    this.listPath = elements.find((path) => shapeAt(shape, path)) ?? elements[0];
    const list = shapeAt(shape, this.listPath);
    if (list?.token === "list") this.listIndex = list.index;
    else this.envelope.refuse(this.listPath, list && list.token !== "null" ? "mistyped" : "missing");
  }

  bindElement(shape: Shape): BodyPlan {
    const outer = this.envelope as Binding;
    return this.bindBody({ ...this.partOf(shape), locate: inElement, label: `${this.listPath}[].`, outer });
  }

  private partOf(shape: Shape, lists: readonly string[] = []): Omit<FramePart, "locate"> {
    const { type, kind, fields, needsOneOf, unused = [] } = this.message as Message;
    const { recorder, sorter } = this.context;
    const known = [...unused, ...[...pathsOf(recorder.stamps), ...lists].map((path) => `/${path}`)];
    return {
      type,
      shape,
      fields,
      needsOneOf,
      unused: kind === "data" ? known : undefined,
      label: "",
      isSorted: !!sorter,
    };
  }

  private bindBody(part: FramePart): BodyPlan {
    const { out } = this.context;
    const binding = new Binding(part, out.issues);
    return { binding, writer: new RowWriter(out, this.message as Message, this.type, binding.cells) };
  }
}
