import { defineRecorder, most } from "../define.js";
import { frameAfterTime } from "../time-first.js";

/** Its collectors write `btcusdt_20240808.gz`: a file for each symbol and day, with REST snapshots among the frames. */
const symbolIn = (name: string): string | undefined => /([a-z0-9]+(?:_perp|_\d{6})?)_\d{8}\.[^/]*$/i.exec(name)?.[1];

export const hftbacktest = defineRecorder({
  name: "hftbacktest",
  // The older collector counts microseconds.
  recognises: ({ name, lines }) => symbolIn(name) !== undefined && most(lines, (line) => /^\d{16}(\d{3})? /.test(line)),
  unwrap: frameAfterTime,
  instrumentOf: (name) => symbolIn(name)?.toUpperCase(),
});
