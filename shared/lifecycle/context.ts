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
  /** How far a stage has come with a dataset, for a progress bar. */
  progress?(id: string, stage: string, done: number, total: number): void;
}
