import { crc32 } from "node:zlib";
import { release } from "../../shared/base/release.js";
import { counted } from "../../shared/base/wording.js";
import { type Attempt, runStage } from "../../shared/lifecycle/attempt.js";
import type { Context } from "../../shared/lifecycle/context.js";
import type { StageMessage } from "../../shared/lifecycle/messages.js";
import { mapStagedParts, stagedParts, validateAgain } from "../../shared/lifecycle/staged-parts.js";
import { writeParquetTask } from "../../shared/parquet/tasks.js";
import { type StagedPart, storeStaged } from "../../shared/tables/staged.js";

/** Writes the rows that validate staged as canonical Parquet, still in staging. */
export const normalize = (context: Context, message: StageMessage): Promise<void> =>
  runStage(context, "normalize", message, write);

async function write(attempt: Attempt): Promise<void> {
  const { platform, workers } = attempt.context;
  const columns = await stagedParts(attempt);
  if (!columns) return validateAgain(attempt);
  const parts = await mapStagedParts(attempt, columns, async (part, encoded): Promise<StagedPart> => {
    if (crc32(encoded) !== part.crc32) throw new Error(`${part.object.name} is not as it was written`);
    const { bytes, sha256 } = await workers.run(writeParquetTask, encoded, [encoded.buffer]);
    const object = await platform.work.write(`${attempt.folder}/${part.table}-${part.index}.staged`, bytes, null);
    release(bytes.buffer);
    return { ...part, object, sha256 };
  });
  const staged = await storeStaged(platform.work, attempt.folder, parts);
  const rows = parts.reduce((sum, part) => sum + part.rows, 0);
  await attempt.finish(
    attempt
      .change()
      .to("normalized", `${counted(rows, "row")} in ${counted(parts.length, "file")}`)
      .set({ staged }),
  );
}
