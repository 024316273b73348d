import { count, percent } from "../../../base/wording.js";
import { grade, limitsText, skip } from "../../../model/verdict.js";
import { defineCheck, rate } from "../check.js";
import { NO_TIMES, slots } from "../meters/slots.js";

export const tsContinuity = defineCheck({
  name: "ts_continuity",
  level: "structure",
  about:
    "The share of 15-minute slots with no live data, by exchange time, or receive time for messages that have none.",
  rule: "Snapshots do not fill a slot.",
  remedy:
    "The connector was down, or the market was shut. Compare with connection_uptime. For a stream that is thin by nature, raise the limits.",
  limits: {
    warn: rate(0.05, "Warn at this share of empty slots"),
    fail: rate(0.15, "Fail above this share of empty slots"),
  },
  measure: (scan) => scan.shared(slots),
  judge(_scan, limits, meter) {
    const coverage = meter.coverage();
    if (!coverage) return skip(NO_TIMES);
    const { empty, slots: total, samples } = coverage;
    const share = empty / total;
    const numbers = `${count(empty)} of ${count(total)}; ${limitsText(limits.warn, limits.fail)}`;
    return {
      status: grade(share > limits.fail, share > 0 && share >= limits.warn),
      detail: `${percent(share)} of 15-minute slots are empty (${numbers})`,
      metrics: { rate: share, empty, slots: total },
      samples,
    };
  },
});
