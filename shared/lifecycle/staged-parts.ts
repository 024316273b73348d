import type { StagedPart } from "../canonical/staged.js";
import { readBytes } from "../platform/objects.js";
import { mapConcurrently } from "../work/concurrently.js";
import type { Attempt } from "./attempt.js";

/** A row costs about as much to write or to read back as this many stored bytes cost to decode. */
const ROW_WEIGHT = 30;

/** Staged parts follow from the raw files, so those in an earlier format are made again in place of being converted. */
export const stageAgain = (attempt: Attempt): Promise<void> =>
  attempt.finish(
    attempt
      .change()
      .to("quarantined", "its rows were staged by an earlier release")
      .to("in_validation", "validation started"),
  );

/** Reads each staged part and hands it to `use`, with enough under way to keep every thread at work. */
export function mapStagedParts<R>(
  { context, state, stage }: Attempt,
  parts: readonly StagedPart[],
  use: (part: StagedPart, bytes: Buffer<ArrayBuffer>) => Promise<R>,
): Promise<R[]> {
  const { platform, workers } = context;
  const total = parts.reduce((sum, { rows }) => sum + rows, 0);
  workers.expect(total * ROW_WEIGHT);
  let done = 0;
  return mapConcurrently(parts, workers.threads + 1, async (part) => {
    const result = await use(part, await readBytes(platform.work, part.object));
    done += part.rows;
    context.progress?.(state.id, stage, done, total);
    return result;
  });
}
