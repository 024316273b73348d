import { sumOf } from "../../../base/numbers.js";
import { SECOND } from "../../../base/time.js";
import { count, counted, percent } from "../../../base/wording.js";
import { limitsText, skip } from "../../../model/verdict.js";
import { TELLING_ROWS } from "../by-type.js";
import { anyWarns, defineCheck, duration, gradeAny } from "../check.js";
import { extent } from "../meters/extent.js";
import type { Account } from "./stated-volume.js";
import { StatedVolume } from "./stated-volume.js";

const CAUSES = {
  missing:
    "Trades were lost before the recorder numbered them, or their sizes are on too small a scale. Lost trades can often be fetched from the venue's REST API.",
  surplus: "Trade sizes are on too large a scale, trades came twice under new ids, or the ticker froze.",
};

export const tradesVsVolume = defineCheck({
  name: "trades_vs_volume",
  title: "Trades add up to the stated volume",
  level: "market",
  about:
    "The sizes of each instrument's trades against the rise in the volume that its quotes state. It shows trades that were lost one by one, and sizes at another scale.",
  rule: "Only for a venue whose quotes state a running sum of trades, and for instruments with a recorded trade, since quotes can be subscribed to alone. Any difference warns. It takes ten to fail, so that one large trade does not hold a day. A sum over the last 24 hours shows only trades that are missing, and short of a failure leaves only incidents.",
  remedy: CAUSES.missing,
  limits: {
    ...anyWarns("the volume", 0.05),
    window: duration(5, "How far a quote may lead or trail the trades that it counts"),
  },
  measure(scan, limits) {
    scan.shared(extent);
    const sums = scan.venue.traits.tickerVolumeSumsTrades;
    return sums ? new StatedVolume(scan, limits.window * SECOND, sums === "rolling") : undefined;
  },
  judge(scan, limits, meter) {
    if (!meter) return skip("this venue's quotes state no running sum of trades");
    meter.finish(scan.shared(extent).last);
    const judged = meter.accounts();
    if (judged.length === 0) return skip("no instrument has both trades and quotes that state a volume");
    const total = (of: (account: Account) => number): number => sumOf(judged.map(([, account]) => of(account)));
    const [missing, surplus] = [total((one) => one.missing), total((one) => one.surplus)];
    const findings = total((one) => one.findings);
    // Contracts are one unit in every market. Coins are not, so each counts by how often it is quoted.
    const weight = (one: Account): number =>
      scan.venue.traits.predictionMarket ? 1 : one.quotes / (one.traded + one.missing);
    const wrong = total((one) => weight(one) * (one.missing + one.surplus));
    const share = Math.min(1, wrong / total((one) => weight(one) * (one.traded + one.missing)));
    const samples = judged.flatMap(([, account]) => account.samples).sort((a, b) => a.spot.time - b.spot.time);
    for (const { spot, what } of samples) meter.evidence.sample(spot, what);

    const graded = gradeAny(share, limits);
    const status = graded === "fail" && findings < TELLING_ROWS ? "warn" : graded;
    const numbers = `${count(Math.round(missing))} missing and ${count(Math.round(surplus))} too much, in ${counted(findings, "place")}`;
    const verdict = meter.evidence.verdict(
      meter.rolls && status === "warn" ? "pass" : status,
      `trades differ from the stated volume by ${percent(share)} (${numbers}; ${meter.rolls ? `fail limit ${percent(limits.fail)}, in ${TELLING_ROWS} places` : limitsText(limits.warn, limits.fail)})`,
      { rate: share, missing, surplus, findings, instruments: judged.length },
      meter.evidence,
    );
    const names = new Set<string | null>([null, ...judged.map(([id]) => scan.names.text(id))]);
    return {
      ...verdict,
      incidents: verdict.incidents?.filter(({ instrument }) => names.has(instrument)),
      ...(surplus > missing && { cause: CAUSES.surplus }),
    };
  },
});
