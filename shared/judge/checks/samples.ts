import type { Batch } from "../../model/batch.js";
import { MAX_SAMPLES } from "../../model/batch.js";
import type { Sample } from "../../model/result.js";

/** Keeps the first pieces of evidence. Ask `wanted` first where the detail costs time to write. */
export class Samples {
  readonly list: Sample[] = [];
  /** Each batch says how many to keep. */
  constructor(private limit = MAX_SAMPLES) {}

  get wanted(): boolean {
    return this.list.length < this.limit;
  }

  /** `line` is an index into the batch's lines. */
  add(batch: Batch, line: number, detail: string): void {
    this.limit = batch.sampleLimit;
    if (this.wanted) this.list.push({ ...batch.place(line), detail });
  }
}
