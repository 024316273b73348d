/** A file's own bytes are at fault. It becomes a finding, unlike an error of the store that holds them. */
export class UnreadableParquet extends Error {}
