import type { Recording } from "./recording.js";

export type SourceKind = "jsonl" | "parquet";

/** `both` judges each source, and promotes from the raw lines. `auto` leaves the choice to the folder. */
export const SOURCE_CHOICES = ["auto", "jsonl", "parquet", "both"] as const;
export type SourceChoice = (typeof SOURCE_CHOICES)[number];

/** The same recording, to be read from the chosen source. */
export function withSource(recording: Recording, choice: SourceChoice): Recording {
  if (choice === "auto") return recording;
  const source = choice === "parquet" ? choice : "jsonl";
  const isBoth = choice === "both";
  const { jsonl, parquet } = recording.sources;
  const chosen = recording.sources[source];
  const absent = isBoth ? [...jsonl.absent, ...parquet.absent] : chosen.absent;
  return { ...recording, ...chosen, source, isBoth, absent };
}

/** Says so if the files that are there are of the source that was not chosen. */
export function passedOver({ source, sources }: Recording): string | undefined {
  if (source === "parquet" && sources.jsonl.files.length > 0)
    return "Parquet was asked for, and there are only raw lines";
  return source === "jsonl" && sources.parquet.files.length > 0
    ? "raw lines were asked for, and there is only Parquet"
    : undefined;
}
