import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, vi } from "vitest";
import { sha256 } from "../../shared/model/objects.js";
import { FileMetrics } from "../../shared/platform/local/metrics.js";
import { viewWorkspace } from "../../shared/platform/local/workspace.js";
import { archive, byDay } from "../../shared/sample/archive.js";
import { sampleDay } from "../sample/day.js";
import { CLI } from "../support/cli.js";
import { runInProcess } from "../support/cycle.js";
import { NOW } from "../support/dataset.js";
import { tempFolder } from "../support/folder.js";

const STRIKE = new URL("./strike.mjs", import.meta.url).href;

export interface Strike {
  /** A signal, or the path of a file with which to fill the disk. */
  strike?: string;
  at?: number;
  /** A command that runs the rest of its arguments. */
  within?: string[];
}

const DAYS = byDay(sampleDay({ feed: "kalshi", date: "2026-07-01", days: 2, lines: 400 }), "2026-07-01", 2);

const record = (root: string, day: number, lines?: number) =>
  archive(DAYS[day][1].slice(0, lines), { root, feed: "kalshi", date: DAYS[day][0], rotationMinutes: 720 });

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => statSync(join(folder, name)).isFile());

/** All that a reader can see of a workspace. */
async function contentsOf(workspace: string) {
  const platform = viewWorkspace(workspace, await FileMetrics.open(undefined));
  const datasets = [];
  for (const { id, state, revision, due_at } of await platform.state.list({})) {
    datasets.push({ id, state, revision, due_at, history: await platform.state.history(id) });
  }
  platform.close();
  const canonical = join(workspace, "canonical");
  const files = filesIn(canonical).map((name) => [name, sha256(readFileSync(join(canonical, name)))]);
  return { datasets, canonical: Object.fromEntries(files) };
}

/**
 * A workspace with one promoted day, and a raw root in which that day has since grown and another has come. So a run
 * publishes one day for the first time, and archives and replaces the other.
 */
export class Scene {
  readonly root = tempFolder();
  private readonly before = tempFolder();
  private expected: Awaited<ReturnType<typeof contentsOf>>;
  private gated: Set<string>;
  /** How many times an undisturbed run changes the disk. */
  steps = 0;

  async prepare(): Promise<this> {
    record(this.root, 0, -3);
    await runInProcess(this.root, { workspace: this.before });
    record(this.root, 0);
    record(this.root, 1);
    const workspace = this.workspace();
    const { code, stderr } = await this.run(workspace);
    expect(code, stderr).toBe(0);
    this.steps = Number(/steps: (\d+)/.exec(stderr)?.[1]);
    this.expected = await contentsOf(workspace);
    this.gated = new Set(Object.values(this.expected.canonical));
    expect(this.expected.datasets).toMatchObject([2, 1].map((revision) => ({ state: "promoted", revision })));
    return this;
  }

  /** A copy of the workspace as it is before the run. */
  workspace(): string {
    const folder = tempFolder();
    cpSync(this.before, folder, { recursive: true });
    return folder;
  }

  /** `count` steps spread over the run, or as many as KILLS says. */
  moments(count: number): number[] {
    const length = Math.min(this.steps, Number(process.env.KILLS ?? count));
    return Array.from({ length }, (_, index) => Math.ceil(((index + 0.5) / length) * this.steps));
  }

  /** `says` resolves once the run has printed that on stderr. */
  start(workspace: string, { strike = "", at, within = [] }: Strike = {}) {
    const node = [process.execPath, "--import", STRIKE];
    const [command, ...args] = [...within, ...node, CLI, "run", this.root, "--workspace", workspace, "--now", NOW];
    const child = spawn(command, args, { env: { ...process.env, STRIKE: strike, STRIKE_AT: String(at) } });
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    const ended = Promise.all([once(child, "close"), text(child.stdout)]);
    return {
      child,
      says: (words: string) => vi.waitUntil(() => stderr.includes(words), 60_000),
      ended: ended.then(([[code, signal], stdout]) => ({ code, signal, stdout, stderr })),
    };
  }

  run(workspace: string, strike?: Strike) {
    return this.start(workspace, strike).ended;
  }

  /** Whenever a run stops, each file under canonical/ is whole and has passed the gate. */
  expectOnlyGatedFiles(workspace: string): void {
    const canonical = join(workspace, "canonical");
    for (const name of filesIn(canonical).filter((file) => !/\/(part-)?changing-/.test(file))) {
      expect(this.gated.has(sha256(readFileSync(join(canonical, name)))), name).toBe(true);
    }
  }

  /** The same states, histories, records and Parquet as after an undisturbed run, and no scratch file. */
  async expectFinished(workspace: string): Promise<void> {
    expect(await contentsOf(workspace)).toEqual(this.expected);
    const isKept = (name: string) => /^(canonical\/|reports\/|state\.db(-wal|-shm)?$|lock\.db$)/.test(name);
    expect(filesIn(workspace).filter((name) => !isKept(name))).toEqual([]);
    expect(existsSync(join(workspace, "staging"))).toBe(false);
  }

  async expectNextRunFinishes(workspace: string): Promise<void> {
    this.expectOnlyGatedFiles(workspace);
    await runInProcess(this.root, { workspace });
    await this.expectFinished(workspace);
  }
}
