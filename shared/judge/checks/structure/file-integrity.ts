import { judgeFiles } from "../../../input/listing/integrity.js";
import { defineCheck } from "../check.js";

export const fileIntegrity = defineCheck({
  name: "file_integrity",
  level: "structure",
  about: "Every file reads to its end and matches its own checksum, and the manifest is this dataset's.",
  rule: "Fails on a gzip stream that is cut or corrupt, Parquet that is unreadable or not the recorder's, a file past a stated limit, a manifest that is unreadable or names another feed or date, a raw file that is there both gzipped and plain, and two folders with one id. Parquet that only lies beside raw lines at most warns.",
  remedy: "A copy was interrupted, or the archiver died in mid-write. Copy the file again; the next run takes it up.",
  limits: {},
  judge: ({ source, recording: { files, faults } }) =>
    source.audit({ of: "files", own: () => judgeFiles(files, faults, "read to the end") }),
});
