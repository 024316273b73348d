import type { Field } from "./fields.js";

/** What a recorder adds to a line: NaN where it gives nothing. */
export interface Stamps {
  receivedAt: number;
  recorderSeq: number;
}

/** How one recorder writes a frame as a line. */
export interface Recorder {
  name: string;
  /** The fields that it splices into a frame: its receive time and its own number for the line. */
  stamps: Readonly<Record<"ts_recv" | "recorder_seq", Field>>;
  /**
   * For a recorder that writes something before the frame. It reads that from `start` into `stamps`, and returns where
   * the frame begins, or -1 if the line does not fit. The line ends in a newline.
   */
  unwrap?(bytes: Buffer, start: number, stamps: Stamps): number;
}
