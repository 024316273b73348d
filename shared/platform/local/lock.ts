import { setTimeout } from "node:timers/promises";
import Database from "libsql";
import { codeOf, UsageError } from "../../base/errors.js";

const RETRY_MS = 100;

/**
 * Waits for, and takes, a lock that the system frees when its holder dies. So a killed run never blocks the next.
 * Returns the function that frees it.
 */
export async function takeLock(path: string, onWait: () => void): Promise<() => void> {
  const db = new Database(path);
  db.exec("pragma busy_timeout = 0");
  for (let tries = 0; ; tries++) {
    try {
      db.exec("pragma journal_mode = off; begin exclusive");
      return () => {
        db.exec("commit");
        db.close();
      };
    } catch (error) {
      if (codeOf(error) === "SQLITE_NOTADB") throw new UsageError(`${path} is not tickgate's lock file: move it away`);
      if (codeOf(error) !== "SQLITE_BUSY") throw error;
      if (tries === 0) onWait();
      await setTimeout(RETRY_MS * (0.5 + Math.random()));
    }
  }
}
