import { skip } from "../../../model/verdict.js";
import { defineCheck } from "../check.js";

export const schemaVersion = defineCheck({
  name: "schema_version",
  title: "Known file versions",
  level: "structure",
  about: "Parquet files name a known schema version in their footers. The gate runs it on the staged files.",
  rule: "Warns on a file with no version. Fails on a version that is not known, unless the file only lies beside raw lines.",
  remedy: "The files were written by another version of their writer. Upgrade tickgate, and replay the dataset.",
  limits: {},
  judge: ({ source }) =>
    source.audit({
      of: "versions",
      own: () => skip("raw lines have no schema version; the gate checks the staged files"),
    }),
});
