import type { Piscina } from "piscina";

/** Some worker threads, and how much they have in hand. */
export class Pool {
  private readonly piscina: Promise<Piscina>;
  private tasks = 0;

  constructor(private readonly threads: number) {
    this.piscina = import("piscina").then(
      ({ Piscina }) =>
        new Piscina({
          // This path also leads there from the joined files of the command line.
          filename: new URL("../../shared/work/thread.js", import.meta.url).href,
          minThreads: threads,
          maxThreads: threads,
          // A thread has its next tasks in hand, so it does not wait while the main thread folds a batch.
          concurrentTasksPerWorker: 12,
          recordTiming: false,
        }),
    );
  }

  /** Resolves when the threads have been told to start. */
  async started(): Promise<void> {
    await this.piscina;
  }

  get load(): number {
    return this.tasks / this.threads;
  }

  async run<T>(order: unknown, moved: ArrayBuffer[]): Promise<T> {
    this.tasks++;
    return (await this.piscina).run(order, { transferList: moved as never }).finally(() => this.tasks--);
  }

  async close(): Promise<void> {
    await (await this.piscina).destroy();
  }
}
