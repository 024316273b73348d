import type { MarketEvent } from "../../shared/sample/events.js";
import { below, logUniform, type Random } from "../../shared/sample/random.js";

const CHANNEL = { snapshot: 0, change: 0, connect: 0, quote: 1, trade: 2, replay: 2, aside: 2 };
/** The recorder reads its clock once for messages that come this close together. */
const BATCH_MS = 10;

interface Sent {
  event: MarketEvent;
  arrives: number;
}

/** From the venue to the recorder. Books, quotes and trades each keep their order, but overtake one another. */
export class Wire {
  private readonly channels: Sent[][] = [[], [], []];
  /** The recorder's clock against the venue's. It is often behind by more than a message takes. */
  private readonly offset: number;
  private batch = 0;

  constructor(private readonly random: Random) {
    this.offset = 200 - below(random, 1500);
  }

  send(event: MarketEvent | undefined): void {
    if (!event) return;
    const { random } = this;
    const channel = this.channels[CHANNEL[event.kind]];
    const delay = Math.floor(logUniform(random, 5, random() < 0.005 ? 3000 : 80));
    channel.push({ event, arrives: Math.max(event.ms + delay, channel.at(-1)?.arrives ?? 0) });
  }

  /** What has arrived by this time. */
  *receive(ms: number): Generator<MarketEvent> {
    while (true) {
      let first: Sent[] | undefined;
      for (const channel of this.channels) {
        if (channel.length > 0 && channel[0].arrives <= (first?.[0].arrives ?? ms)) first = channel;
      }
      const sent = first?.shift();
      if (!sent) return;
      if (sent.arrives > this.batch + BATCH_MS) this.batch = sent.arrives;
      sent.event.latency = this.batch + BATCH_MS + this.offset - sent.event.ms;
      yield sent.event;
    }
  }
}
