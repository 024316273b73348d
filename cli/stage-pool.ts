import type { EmbeddedContext, StageThreads } from "../functions/embedded.js";
import type { Delivery } from "../shared/platform/local/queue.js";
import { Pool } from "../shared/platform/threads/pool.js";
import { setEngineFlags } from "./engine-flags.js";
import type { WorkspaceOptions } from "./options.js";
import type { StageAnswer, StageOrder } from "./stage-thread.js";

/**
 * One thread does a day's checks, file calls and state, so a backfill of small days would keep it alone busy. These
 * threads run whole stages in the same workspace.
 */

/** Each thread compiles all the code again, which fewer datasets do not pay for. */
const WORTH_THREADS = 12;

export class StagePool implements StageThreads {
  private pool: Pool | undefined;
  private running = 0;
  /** How many days the main thread is judging. */
  private judging = 0;

  constructor(
    private readonly options: WorkspaceOptions,
    readonly count: number,
  ) {}

  async run(context: EmbeddedContext, delivery: Delivery, here: () => Promise<void>): Promise<void> {
    const { bus } = context.platform;
    if (!this.pool && this.count > 0 && bus.backlog >= WORTH_THREADS) {
      setEngineFlags("forBackfill");
      this.pool = new Pool(this.count, { entry: "cli/stage-thread.js" });
    }
    const isJudging = delivery.stage === "validate";
    // Only the main thread has others to decode for it, so it keeps the judging of one day.
    if (!this.pool || this.running === this.count || (isJudging && this.judging === 0)) {
      this.judging += Number(isJudging);
      return here().finally(() => (this.judging -= Number(isJudging)));
    }
    const { workspace, config, source, now } = this.options;
    const order: StageOrder = { delivery, options: { workspace, config, source, now } };
    this.running++;
    const { published, error } = await this.pool.run<StageAnswer>(order, []).finally(() => this.running--);
    for (const { topic, message } of published) await bus.publish(topic, message);
    if (error !== undefined) throw new Error(error);
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}
