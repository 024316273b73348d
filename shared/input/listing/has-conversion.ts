import type { Recording } from "./recording.js";

/** Whether the recorder's Parquet is in the folder, whichever files are being read. */
export const hasConversion = ({ sources }: Recording): boolean => sources.parquet.files.length > 0;
