import type { Recording } from "../../input/listing/recording.js";
import { Config } from "../../judge/config/config.js";
import type { Sample } from "../../model/result.js";
import { type ExcludedRow, excludedRow } from "../../tables/excluded.js";
import type { Context } from "../context.js";
import { assessDataset } from "../judge.js";
import type { DatasetState } from "../state.js";

/** A report keeps a little evidence. All of it comes from reading the raw files again. */

function withOnly(context: Context, check?: string): Context {
  const { file, catalog } = context.config;
  const checks = catalog.checks.filter(({ name }) => name === check);
  return { ...context, config: new Config(file, { ...catalog, checks }) };
}

/** Run alone, a market check is judged also on a day whose structure fails. */
export async function allFindings(
  context: Context,
  state: DatasetState,
  recording: Recording,
  check: string,
): Promise<Sample[]> {
  const { report } = await assessDataset(withOnly(context, check), state, recording, {
    sampleLimit: Number.POSITIVE_INFINITY,
  });
  return report.checks.flatMap(({ samples }) => samples);
}

/** Hands on the rows that the `excluded` table would have, a batch at a time. */
export async function scanExcluded(
  context: Context,
  state: DatasetState,
  recording: Recording,
  take: (rows: ExcludedRow[]) => Promise<void>,
): Promise<void> {
  await assessDataset(withOnly(context), state, recording, {
    keep: (batch) => take(batch.exclusions.map((exclusion) => excludedRow(batch, exclusion))),
  });
}
