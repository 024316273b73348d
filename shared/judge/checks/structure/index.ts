import type { Check } from "../check.js";
import { connectionUptime } from "./connection-uptime.js";
import { dataCompleteness } from "./data-completeness.js";
import { dataCoverage } from "./data-coverage.js";
import { duplicates } from "./duplicates.js";
import { exchangeSeqGaps } from "./exchange-seq-gaps.js";
import { fileIntegrity } from "./file-integrity.js";
import { natsContinuity } from "./nats-continuity.js";
import { nullRates } from "./null-rates.js";
import { ordering } from "./ordering.js";
import { parquetVsJsonl } from "./parquet-vs-jsonl.js";
import { perTickerStats } from "./per-ticker-stats.js";
import { recordCounts } from "./record-counts.js";
import { schema } from "./schema.js";
import { schemaVersion } from "./schema-version.js";
import { timeWindow } from "./time-window.js";
import { tsContinuity } from "./ts-continuity.js";

export const STRUCTURAL_CHECKS: readonly Check[] = [
  dataCompleteness,
  recordCounts,
  schema,
  nullRates,
  duplicates,
  natsContinuity,
  tsContinuity,
  perTickerStats,
  parquetVsJsonl,
  exchangeSeqGaps,
  dataCoverage,
  connectionUptime,
  schemaVersion,
  fileIntegrity,
  ordering,
  timeWindow,
];
