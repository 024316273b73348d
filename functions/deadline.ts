import { setMaxListeners } from "node:events";

/** Time to store the failure, after the work has been told to stop. */
const MARGIN_SECONDS = 40;

/**
 * A function's code can run on past its timeout, unseen and with its message already sent elsewhere. So the work is
 * told to stop before that, and is given up shortly before the timeout if it has not.
 */
export async function beforeTimeout(
  seconds: number,
  work: (deadline: AbortSignal, secondsLeft: number) => Promise<void>,
): Promise<void> {
  const margin = Math.min(MARGIN_SECONDS, seconds / 2);
  const late = new Error(`it did not finish in the ${seconds - margin} s that it has`);
  const deadline = new AbortController();
  setMaxListeners(0, deadline.signal);
  const timers = [setTimeout(() => deadline.abort(late), (seconds - margin) * 1000)];
  const givenUp = new Promise<never>((_, reject) => {
    timers.push(setTimeout(() => reject(late), (seconds - margin / 4) * 1000));
  });
  try {
    await Promise.race([work(deadline.signal, seconds - margin), givenUp]);
  } finally {
    for (const timer of timers) clearTimeout(timer);
  }
}
