import { z } from "zod";

const tally = z.number().nonnegative();
const orZero = tally.nullish().transform((n) => n ?? 0);
const perType = z
  .record(z.string(), tally)
  .nullish()
  .transform((counts) => new Map(Object.entries(counts ?? {})));

/** The parts of the converter's manifest that tickgate reads. A file's path is only ever compared, never opened. */
export const parquetManifest = z.object({
  feed: z.string(),
  date: z.string(),
  totals: z.object({
    lines_total: tally.nullish(),
    lines_json_error: orZero,
    lines_type_unknown: orZero,
    lines_no_schema: perType,
    parse_batch_input: perType,
    // The converter takes rows from lines in unsigned arithmetic, which wraps round for a type that fans out.
    parse_batch_dropped: perType.transform((counts) => new Map([...counts].filter(([, n]) => n < 2 ** 63))),
    records_written: perType,
  }),
  files: z
    .array(z.object({ path: z.string(), row_count: tally.nullish() }))
    .nullish()
    .transform((files) => files ?? []),
});

export type ParquetManifest = z.infer<typeof parquetManifest>;
