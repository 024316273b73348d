import type { Venue } from "./venue.js";

/** A task's result, and the buffers in it that can move between threads without a copy. */
export interface Done<T> {
  result: T;
  moved: ArrayBuffer[];
}

/** Work that takes a processor's time. Its result follows from its input alone, so any thread can do it. */
export interface Task<I, O> {
  name: string;
  /** `venue` is that of the input's `feed`, if it has one. */
  perform(input: I, venue: Venue): Promise<Done<O>>;
}

export interface TaskRunner {
  readonly threads: number;
  /** Says that about this many stored bytes of work are coming, and whose they are if they are to be decoded. */
  expect(bytes: number, venue?: Venue): void;
  /** The buffers in `moved` are the task's, and a thread frees them after it. */
  run<I extends object, O>(task: Task<I, O>, input: I, moved?: ArrayBuffer[]): Promise<O>;
}
