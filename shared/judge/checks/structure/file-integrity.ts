import { judgeFiles } from "../../../input/listing/integrity.js";
import { defineCheck } from "../check.js";

export const fileIntegrity = defineCheck({
  name: "file_integrity",
  title: "Files read to their end",
  level: "structure",
  about: "Every file reads to its end and matches its own checksum, and the manifest is this dataset's.",
  rule: "Fails on a gzip or zstd stream that is cut or corrupt, Parquet that is unreadable or not the recorder's, a file past a stated limit, a manifest that is unreadable or names another feed or date, a window that lies mostly outside its date, a raw file that is there twice, and two folders with one id. It also fails on a file that is not this feed's frames, such as CSV or another protocol, on a wrapper that the config must describe, and on two sockets that use one symbol. Parquet that only lies beside raw lines at most warns.",
  remedy:
    "Do what the finding says. If a file is cut, a copy was interrupted or the recorder died in mid-write: copy it again, and the next run takes it up.",
  limits: {},
  judge: ({ source, recording: { files, faults } }) =>
    source.audit({ of: "files", own: () => judgeFiles(files, faults, "read to the end") }),
});
