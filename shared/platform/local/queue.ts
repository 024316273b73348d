import type { Stage, StageMessage, Topic } from "../../lifecycle/messages.js";
import type { Bus } from "../../lifecycle/ports.js";
import { dateOf, streamOf } from "../../model/identity.js";

export interface Delivery {
  stage: Stage;
  message: StageMessage;
}

interface Waiting extends Delivery {
  stream: string;
  date: string;
}

/** The in-process bus. It keeps nothing on disk: the stored states say what a killed run left undone. */
export class Queue implements Bus {
  /** What was published on the outcomes topic. */
  readonly outcomes: StageMessage[] = [];
  private readonly waiting: Waiting[] = [];
  private readonly underWay = new Set<Waiting>();

  get backlog(): number {
    return this.waiting.length;
  }

  async publish(topic: Topic, message: StageMessage): Promise<void> {
    if (topic === "outcomes") this.outcomes.push(message);
    else this.waiting.push({ stage: topic, message, stream: streamOf(message.id), date: dateOf(message.id) });
  }

  /**
   * Delivers until nothing is left, `width` at once and never twice at once to one dataset. A delivery that fails is
   * given back, not tried again.
   */
  async drain(width: number, handle: (delivery: Delivery) => Promise<void>): Promise<{ id: string; error: unknown }[]> {
    const failures: { id: string; error: unknown }[] = [];
    const running = new Set<Promise<void>>();
    do {
      while (running.size < width) {
        const next = this.take();
        if (!next) break;
        const handling: Promise<void> = handle(next)
          .catch((error: unknown) => void failures.push({ id: next.message.id, error }))
          .then(() => void (this.underWay.delete(next) && running.delete(handling)));
        running.add(handling);
      }
      if (running.size > 0) await Promise.race(running);
    } while (running.size > 0 || this.waiting.length > 0);
    return failures;
  }

  /** The later stages go first, so that staging holds few days. Then the oldest day of a stream that is not being judged. */
  private take(): Waiting | undefined {
    const busy = [...this.underWay];
    const isFree = ({ message }: Waiting): boolean => busy.every((other) => other.message.id !== message.id);
    const judging = new Set(busy.flatMap(({ stage, stream }) => (stage === "validate" ? stream : [])));
    let best: Waiting | undefined;
    for (const next of this.waiting) {
      if (next.stage !== "validate" && isFree(next)) {
        best = next;
        break;
      }
      if (!judging.has(next.stream) && (!best || next.date < best.date) && isFree(next)) best = next;
    }
    if (best) this.underWay.add(this.waiting.splice(this.waiting.indexOf(best), 1)[0]);
    return best;
  }
}
