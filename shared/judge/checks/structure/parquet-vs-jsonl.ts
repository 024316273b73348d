import { count, counted, listed, percent } from "../../../base/wording.js";
import { unzippedName } from "../../../input/listing/files.js";
import type { Batch } from "../../../model/batch.js";
import type { Sample } from "../../../model/result.js";
import type { Verdict } from "../../../model/verdict.js";
import { aboutFile, grade, limitsText } from "../../../model/verdict.js";
import { defineCheck, type Meter, rate, type Scan } from "../check.js";
import { Samples } from "../samples.js";

const MOST_UNKNOWN_TYPES = 100;

class Unconverted implements Meter {
  readonly unknownTypes = new Map<string, number>();
  readonly unknown = new Samples();
  readonly invalid = new Samples();
  notJson = 0;
  dropped = 0;

  add(batch: Batch): void {
    const { unknownTypes } = this;
    for (const { cause, type = "", line, reason } of batch.exclusions) {
      if (cause === "unknown") {
        if (unknownTypes.has(type) || unknownTypes.size < MOST_UNKNOWN_TYPES)
          unknownTypes.set(type, (unknownTypes.get(type) ?? 0) + 1);
        this.unknown.add(batch, line, reason);
      } else if (cause === "not_json" || cause === "invalid") {
        if (cause === "not_json") this.notJson++;
        else this.dropped++;
        this.invalid.add(batch, line, type ? `${type}: ${reason}` : reason);
      }
    }
  }
}

/** Each listed file's lines against the count that the archiver gave. */
function reconcile({ recording }: Scan): { unaccounted: number; samples: Sample[] } {
  const promised = new Map(recording.archive?.files.map(({ name, records }) => [unzippedName(name), records]));
  const samples: Sample[] = [];
  let unaccounted = 0;
  for (const { name, records } of recording.files) {
    const expected = promised.get(unzippedName(name)) ?? records;
    unaccounted += Math.abs(expected - records);
    if (expected !== records)
      samples.push(aboutFile(name, `it has ${counted(records, "line")}; the manifest says ${count(expected)}`));
  }
  return { unaccounted, samples };
}

function judgeLines(scan: Scan, limits: Record<"warn" | "fail", number>, meter: Unconverted): Verdict {
  const { lines } = scan.ledger;
  const { unaccounted, samples } = reconcile(scan);
  const bad = lines.invalid + unaccounted;
  const dataLines = lines.data + lines.duplicate + lines.invalid + lines.unknown;
  const share = bad / Math.max(1, bad, dataLines);
  const control = scan.venue.messages.flatMap(({ type, kind }, index) =>
    kind === "control" && scan.ledger.typeElements[index] > 0 ? [[type, scan.ledger.typeElements[index]] as const] : [],
  );
  const unknown = [...meter.unknownTypes].map(([type, n]) => `${type} (${count(n)})`);
  const numbers = `${count(lines.invalid)} invalid and ${count(unaccounted)} unaccounted for, of ${count(dataLines)}`;
  const cause = meter.invalid.list.length > 0 ? `; the first: ${meter.invalid.list[0].detail}` : "";
  const converted = `${percent(share)} of data lines are not converted (${numbers}; ${limitsText(limits.warn, limits.fail)})${cause}`;
  return {
    status: grade(lines.unknown > 0 || share > limits.fail, share > limits.warn),
    detail: lines.unknown > 0 ? `no declaration for ${listed(unknown)}, and any unknown type fails` : converted,
    metrics: {
      rate: share,
      unaccounted,
      lines_json_error: meter.notJson,
      lines_type_unknown: lines.unknown,
      lines_no_schema: Object.fromEntries([...control, ...meter.unknownTypes]),
      parse_batch_dropped: meter.dropped,
    },
    samples: [...meter.unknown.list, ...meter.invalid.list, ...samples],
  };
}

export const parquetVsJsonl = defineCheck({
  name: "parquet_vs_jsonl",
  level: "structure",
  about:
    "Every raw line is accounted for: converted, or counted as control, duplicate or empty, and each file has the lines that its manifest says. The recorder's Parquet has the rows that its manifest, or the raw lines beside it, call for. The gate runs it again on the staged files.",
  rule: "Any message type with no declaration also fails. Parquet that only lies beside raw lines at most warns.",
  remedy:
    "An unknown type needs a declaration in its venue. Broken lines usually come from an archiver that died in mid-write.",
  limits: {
    warn: rate(0, "Warn above this share of data lines unconverted or unaccounted for"),
    fail: rate(0.001, "Fail above this share of data lines unconverted or unaccounted for"),
  },
  measure: () => new Unconverted(),
  judge: (scan, limits, meter) =>
    scan.source.audit({ of: "lines", limits, invalid: meter.invalid.list, own: () => judgeLines(scan, limits, meter) }),
});
