import type { Config } from "../judge/config/config.js";
import type { TaskRunner } from "../model/tasks.js";
import type { Platform } from "./ports.js";

/** What every stage is given. */
export interface Context {
  platform: Platform;
  config: Config;
  workers: TaskRunner;
  now(): Date;
  /** The most rows in a canonical file, where that is not the usual number. */
  partRows?: number;
  /** Whether the work was told to stop for lack of time. */
  isOutOfTime?(): boolean;
  /** Set in a job. It takes over the claim that is its ticket, renews it, and calls `stop` if it loses it. */
  job?: { ticket: string; renewMs: number; stop(reason: unknown): void };
  /** How far a stage has come with a dataset, in stored bytes for validate and in rows for the others. */
  progress?(id: string, stage: string, done: number, total: number): void;
}
