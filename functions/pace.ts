/** What no function reaches in a second: stored bytes for validate, and rows for the later stages. */
const FASTEST = { bytes: 100e6, rows: 10e6 };

/** A pace is believed once it has been measured for this share of the time. */
const MEASURED_SHARE = 0.1;

/** Takes a stage's progress, and says whether its work will not end within `seconds` from now. */
export function paceWatcher(seconds: number, clock = () => performance.now() / 1000) {
  const end = clock() + seconds;
  let first = { at: 0, done: Number.POSITIVE_INFINITY };
  let last = first.done;
  return (stage: string, done: number, total: number): boolean => {
    const at = clock();
    // A replay can go over the day twice.
    if (done < last) first = { at, done };
    last = done;
    const isMeasured = at - first.at >= seconds * MEASURED_SHARE && done > first.done;
    const pace = isMeasured ? (done - first.done) / (at - first.at) : FASTEST[stage === "validate" ? "bytes" : "rows"];
    return done < total && at + (total - done) / pace > end;
  };
}
