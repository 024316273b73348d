import { skip } from "../../model/verdict.js";
import { defineCheck, rate } from "./check.js";

/** One recording has nothing to judge here. The join puts its own result in this one's place. */
export const standby = defineCheck({
  name: "standby",
  title: "Standby",
  level: "market",
  about: "What each standby filled, and the share of the day's rows that two recordings confirm.",
  rule: "It warns when a recording is absent, left out or disagrees, or when a standby is itself too little usable. It fails when only a standby has the day, and an earlier day shows that it records something else.",
  remedy:
    "The next hole would stay one. See that both recorders run, with the same subscriptions and a true clock, and that their streams' folders lie side by side.",
  limits: { warn: rate(0.9, "Warn when a standby alone is under this share usable") },
  judge: () => skip("the stream has no standby"),
});
