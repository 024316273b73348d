import { compareText } from "../../base/wording.js";
import type { Stage, StageMessage, Topic } from "../../lifecycle/messages.js";
import type { Bus } from "../../lifecycle/ports.js";
import { dateOf, streamOf } from "../../model/identity.js";

export interface Delivery {
  stage: Stage;
  message: StageMessage;
}

/** The in-process bus. It keeps nothing on disk: the stored states say what a killed run left undone. */
export class Queue implements Bus {
  /** What was published on the outcomes topic. */
  readonly outcomes: StageMessage[] = [];
  private readonly waiting: Delivery[] = [];
  /** The datasets under way, and when each will be done. */
  private readonly busy = new Map<string, Promise<void>>();

  async publish(topic: Topic, message: StageMessage): Promise<void> {
    if (topic === "outcomes") this.outcomes.push(message);
    else this.waiting.push({ stage: topic, message });
  }

  /** Resolves when no earlier day of this dataset's stream is under way. */
  async earlierDaysDone(id: string): Promise<void> {
    const earlier = [...this.busy].filter(([other]) => other < id && streamOf(other) === streamOf(id));
    await Promise.all(earlier.map(([, done]) => done));
  }

  /**
   * Delivers until nothing is left, to `width` datasets at once and never twice at once to one. A dataset under way
   * goes first, so that staging holds few at a time, and then the oldest day. A delivery that fails is given back,
   * not tried again.
   */
  async drain(width: number, handle: (delivery: Delivery) => Promise<void>): Promise<{ id: string; error: unknown }[]> {
    const failures: { id: string; error: unknown }[] = [];
    const { busy } = this;
    this.waiting.sort((a, b) => compareText(dateOf(a.message.id), dateOf(b.message.id)));
    const take = (wanted: (id: string) => boolean): Delivery | undefined => {
      const index = this.waiting.findIndex(({ message }) => wanted(message.id));
      return index < 0 ? undefined : this.waiting.splice(index, 1)[0];
    };
    const work = async (): Promise<void> => {
      for (let first = take((id) => !busy.has(id)); first; first = take((id) => !busy.has(id))) {
        const { id } = first.message;
        let finish = (): void => {};
        busy.set(
          id,
          new Promise((resolve) => {
            finish = resolve;
          }),
        );
        for (let next: Delivery | undefined = first; next; next = take((other) => other === id)) {
          await handle(next).catch((error: unknown) => failures.push({ id, error }));
        }
        busy.delete(id);
        finish();
      }
    };
    await Promise.all(Array.from({ length: width }, work));
    return failures;
  }
}
