import type { Line } from "../../model/recorder.js";

/** Marks a line as the answer to a REST request. Binance's snapshot has its symbol only in that request. */
export function markAnswer(line: Line, url: string): void {
  line.isAnswer = true;
  line.instrument = new URLSearchParams(url.split("?")[1]).get("symbol")?.toUpperCase();
}
