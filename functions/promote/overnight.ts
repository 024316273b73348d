import type { Attempt } from "../../shared/lifecycle/attempt.js";
import { keepClosing } from "../../shared/lifecycle/closings.js";
import { newOvernight, overnightBytes } from "../../shared/lifecycle/overnight.js";
import { findReport } from "../../shared/lifecycle/reports.js";
import { NO_FAILURES } from "../../shared/lifecycle/transitions.js";
import type { Report } from "../../shared/model/report.js";
import { overnightName } from "../../shared/tables/layout.js";
import { writeOnce } from "./tables.js";

/** Brings up to date what the day tells the days beside it. `report` is the state's, if it can still be read. */
export async function keepOvernight(attempt: Attempt, report: Report | undefined): Promise<void> {
  const { platform } = attempt.context;
  const { number, file } = await newOvernight(platform, attempt.state, report);
  if (!file && number === attempt.state.overnight_file) return;
  // This proves that the claim held while the folder was listed, so no later judgement's file is overruled.
  await attempt.commit(attempt.change().set({ overnight_file: number }));
  if (!file) return;
  await keepClosing(platform, file.renewed?.closing ?? null);
  await writeOnce(platform.canonical, overnightName(attempt.state, number), overnightBytes(file));
}

/** The work on a day that has no new revision to publish. */
export async function tellNeighbours(attempt: Attempt): Promise<void> {
  const { context, state } = attempt;
  await keepOvernight(attempt, state.report === null ? undefined : await findReport(context.platform, state.report));
  await attempt.finish(attempt.change().set({ overnight_due: false, ...NO_FAILURES }));
}
