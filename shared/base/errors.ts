/** Bad data is a finding, never an exception. These are the errors that are left. */
export class TickgateError extends Error {
  constructor(
    readonly code: "usage" | "conflict" | "stored_format",
    message: string,
  ) {
    super(message);
  }
}

/** The caller asked for something that cannot be done. Trying again will not help. */
export class UsageError extends TickgateError {
  constructor(message: string) {
    super("usage", message);
  }
}

/** A precondition failed: an object or a state is no longer the one that was read. */
export class ConflictError extends TickgateError {
  constructor(message: string) {
    super("conflict", message);
  }
}

/** For a `catch`, where losing to a rival is as good as winning. */
export function ignoreConflict(error: unknown): void {
  if (!(error instanceof ConflictError)) throw error;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): unknown => (error instanceof Error && "code" in error ? error.code : undefined);
