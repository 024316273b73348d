import type { ResourceLimits } from "node:worker_threads";
import type { Piscina } from "piscina";

/** Tasks make few objects, and Node 24 would let each thread fill 100 MB with them. */
const FOR_TASKS = { entry: "shared/platform/threads/thread.js", resourceLimits: { maxYoungGenerationSizeMb: 6 } };

/** Some worker threads, and how much they have in hand. */
export class Pool {
  private readonly piscina: Promise<Piscina>;
  private readonly tasks = new Set<Promise<unknown>>();

  /** `entry` is the threads' module, from the root of the built code. */
  constructor(
    private readonly threads: number,
    { entry, resourceLimits }: { entry: string; resourceLimits?: ResourceLimits } = FOR_TASKS,
  ) {
    this.piscina = import("piscina").then(
      ({ Piscina }) =>
        new Piscina({
          // This path also leads there from the command line's bundled files, which lie as deep.
          filename: new URL(`../../../${entry}`, import.meta.url).href,
          minThreads: threads,
          maxThreads: threads,
          // A thread has its next tasks in hand, so it does not wait while the main thread folds a batch.
          concurrentTasksPerWorker: 12,
          recordTiming: false,
          resourceLimits,
        }),
    );
  }

  /** Resolves when the threads have been told to start. */
  async started(): Promise<void> {
    await this.piscina;
  }

  get load(): number {
    return this.tasks.size / this.threads;
  }

  run<T>(order: unknown, moved: ArrayBuffer[]): Promise<T> {
    const task = this.piscina.then((piscina) => piscina.run(order, { transferList: moved as never }));
    this.tasks.add(task);
    return task.finally(() => this.tasks.delete(task));
  }

  /** A reader that failed leaves tasks behind, and Piscina throws, uncaught, at an answer that comes after its end. */
  async close(): Promise<void> {
    await Promise.allSettled(this.tasks);
    await (await this.piscina).destroy();
  }
}
