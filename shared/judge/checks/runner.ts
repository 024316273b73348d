import { messageOf } from "../../base/errors.js";
import { listed } from "../../base/wording.js";
import type { Batch } from "../../model/batch.js";
import type { CheckResult, Incident } from "../../model/result.js";
import type { Verdict } from "../../model/verdict.js";
import { skip } from "../../model/verdict.js";
import type { Check, Meter, Scan } from "./check.js";
import { mergeFindings } from "./incidents.js";

/** Each check's limits, by the check's name. */
export type Limits = Readonly<Record<string, Readonly<Record<string, number>>>>;

interface Running {
  check: Check;
  meter: Meter | undefined;
  /** Its own meter, and the shared ones that it asked for. */
  uses: Set<Meter>;
  error?: unknown;
}

/** Runs checks over one pass of batches. A check that throws fails, and the others go on. */
export class CheckRunner {
  readonly scan: Scan;
  private readonly running: Running[] = [];
  private readonly made = new Map<unknown, Meter>();
  /** In the order in which they are fed. */
  private readonly meters = new Set<Meter>();
  private readonly errors = new Map<Meter, unknown>();
  /** What the meter that is being made has asked for, and what each shared meter asked for. */
  private asked = new Set<Meter>();
  private readonly needs = new Map<Meter, Set<Meter>>();

  constructor(
    checks: readonly Check[],
    private readonly limits: Limits,
    context: Omit<Scan, "shared">,
  ) {
    this.scan = { ...context, shared: (make) => this.shared(make) };
    for (const check of checks) {
      const running: Running = { check, meter: undefined, uses: new Set() };
      this.asked = running.uses;
      try {
        running.meter = check.measure?.(this.scan, limits[check.name]);
      } catch (error) {
        running.error = error;
      }
      if (running.meter) {
        this.meters.add(running.meter);
        running.uses.add(running.meter);
      }
      this.running.push(running);
    }
    this.asked = new Set();
  }

  add(batch: Batch): void {
    for (const meter of this.meters) {
      try {
        meter.add(batch);
      } catch (error) {
        this.errors.set(meter, error);
        this.meters.delete(meter);
      }
    }
  }

  /** Market checks are judged if every structural failure is waived. */
  judge(waived: readonly string[]): { checks: CheckResult[]; incidents: Incident[] } {
    const verdicts = new Map<Running, Verdict>();
    const ofLevel = (level: Check["level"]): Running[] => this.running.filter(({ check }) => check.level === level);
    for (const running of ofLevel("structure")) verdicts.set(running, this.verdictOf(running));
    const failed = [...verdicts].flatMap(([{ check }, { status }]) =>
      status === "fail" && !waived.includes(check.name) ? check.name : [],
    );
    for (const running of ofLevel("market")) {
      verdicts.set(
        running,
        failed.length > 0 ? skip(`not judged, because ${listed(failed)} failed`) : this.verdictOf(running),
      );
    }

    const checks: CheckResult[] = [];
    let incidents: Incident[] = [];
    for (const [{ check }, { status, detail, cause, metrics = {}, samples = [], incidents: found = [] }] of verdicts) {
      checks.push({
        check: check.name,
        status,
        detail,
        ...(cause && { cause }),
        metrics,
        samples: samples.slice(0, this.scan.sampleLimit),
      });
      const severity = status === "fail" || status === "warn" ? status : "info";
      incidents = incidents.concat(
        mergeFindings(found).map((incident) => ({ check: check.name, severity, affects: null, ...incident })),
      );
    }
    return { checks, incidents };
  }

  private shared<M extends Meter>(make: (scan: Scan) => M): M {
    const { asked } = this;
    let meter = this.made.get(make);
    if (!meter) {
      const needs = new Set<Meter>();
      this.asked = needs;
      meter = make(this.scan);
      this.asked = asked;
      this.made.set(make, meter);
      this.needs.set(meter, needs);
      this.meters.add(meter);
    }
    for (const used of [meter, ...(this.needs.get(meter) ?? [])]) asked.add(used);
    return meter as M;
  }

  private verdictOf({ check, meter, uses, error }: Running): Verdict {
    try {
      if (error !== undefined) throw error;
      for (const used of uses) if (this.errors.has(used)) throw this.errors.get(used);
      return check.judge(this.scan, this.limits[check.name], meter);
    } catch (thrown) {
      return { status: "fail", detail: `the check could not be run: ${messageOf(thrown)}` };
    }
  }
}
