import type { EmbeddedContext, StageThreads } from "../functions/embedded.js";
import type { Delivery } from "../shared/platform/local/queue.js";
import { Pool } from "../shared/platform/threads/pool.js";
import type { LaneAnswer, LaneOrder } from "./lane.js";
import type { WorkspaceOptions } from "./options.js";

/**
 * One thread does a day's checks, file calls and state, so a backfill of small days would keep it alone busy. A lane is
 * another thread that runs whole stages in the same workspace.
 */

/** A lane compiles all the code again, which fewer datasets do not pay for. */
const WORTH_LANES = 12;

export class Lanes implements StageThreads {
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
    if (this.count > 0 && bus.backlog >= WORTH_LANES) this.pool ??= new Pool(this.count, "cli/lane.js");
    const isJudging = delivery.stage === "validate";
    // Only the main thread has others to decode for it, so it keeps the judging of one day.
    if (!this.pool || this.running === this.count || (isJudging && this.judging === 0)) {
      this.judging += Number(isJudging);
      return here().finally(() => (this.judging -= Number(isJudging)));
    }
    const { workspace, config, source, now } = this.options;
    const order: LaneOrder = { delivery, options: { workspace, config, source, now } };
    this.running++;
    const { published, error } = await this.pool.run<LaneAnswer>(order, []).finally(() => this.running--);
    for (const { topic, message } of published) await bus.publish(topic, message);
    if (error !== undefined) throw new Error(error);
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}
