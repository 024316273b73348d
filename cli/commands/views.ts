import { UsageError } from "../../shared/base/errors.js";
import { listed } from "../../shared/base/wording.js";
import { SCHEMA_VERSION } from "../../shared/model/tables.js";
import { listDays } from "../../shared/research/days.js";
import { viewsSql } from "../../shared/research/views.js";
import { readingCanonical } from "../canonical.js";

import type { WorkspaceOptions } from "../options.js";
import { EXIT, note, print } from "../terminal.js";

export default async function views(options: WorkspaceOptions): Promise<number> {
  const days = await readingCanonical(options, listDays);
  if (days.length === 0) {
    throw new UsageError('no day is published, and DuckDB needs a file to make a view: "tickgate status" says why');
  }
  const older = days.filter(({ schemaVersion }) => schemaVersion !== SCHEMA_VERSION).map(({ id }) => id);
  if (older.length > 0)
    note(`the views need schema version ${SCHEMA_VERSION}: "tickgate run" converts ${listed(older)}`);
  const sql = viewsSql(days[0].canonical.location);
  print(options, { sql }, () => [sql]);
  return EXIT.ok;
}
