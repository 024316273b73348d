const MIB = 2 ** 20;

/** Files past these are refused. The recorder's row groups have 100,000 rows, and its footers a few kilobytes. */
export const MAX_FOOTER_BYTES = 64 * MIB;
export const MAX_ROW_GROUP_BYTES = 512 * MIB;
/** A row group, once it is decompressed. */
export const MAX_EXPANDED_BYTES = 2048 * MIB;
