import { existsSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import { UsageError } from "../shared/base/errors.js";
import { isDate } from "../shared/base/time.js";
import { SOURCE_CHOICES, type SourceChoice } from "../shared/input/listing/source.js";

/** The flags that several commands share, each declared once. */

export const DEFAULT_WORKSPACE = "tickgate-workspace";

/** The config that a workspace uses when none is named. */
export const ownConfig = (workspace: string): string => join(workspace, "tickgate.yaml");

export interface CommonOptions {
  json?: boolean;
  config?: string;
  /** Only the commands that judge have it. */
  source?: SourceChoice;
}

export interface WorkspaceOptions extends CommonOptions {
  workspace: string;
  /** With a project, a command acts on the deployment there and not on the workspace. */
  project?: string;
  deployment?: string;
  now?: Date;
}

export function withOwnConfig<T extends WorkspaceOptions>(options: T): T {
  const { workspace, project, config } = options;
  const isOwn = workspace && !project && config === undefined && existsSync(ownConfig(workspace));
  return isOwn ? { ...options, config: ownConfig(workspace) } : options;
}

export function isDeployed({ project, deployment }: WorkspaceOptions): boolean {
  if (deployment && !project) throw new UsageError("--deployment needs --project");
  return Boolean(project);
}

export function refuseClock({ now }: WorkspaceOptions): void {
  if (now) throw new UsageError("--now cannot move a deployment's clock");
}

export function requireChecks(names: readonly string[], known: readonly string[]): void {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`unknown check "${unknown}": "tickgate checks" lists them`);
}

export interface FilterOptions {
  feed?: string;
  from?: string;
  to?: string;
}

function parseDate(text: string): string {
  if (!isDate(text)) throw new InvalidArgumentError("Give a date such as 2026-07-01.");
  return text;
}

/** A time of day needs its zone, so that the machine's own never matters. */
function parseTime(text: string): Date {
  const time = new Date(text);
  if (!isDate(text.slice(0, 10)) || !/^.{10}(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(text) || Number.isNaN(time.getTime())) {
    throw new InvalidArgumentError("Give a time with its zone, such as 2026-07-02T06:00:00Z.");
  }
  return time;
}

/** Commas part the names, and the flag may be given more than once. */
export function parseNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.includes("")) throw new InvalidArgumentError("Give names with commas between.");
  return [...earlier, ...names];
}

export function parsePlace(text: string): { file: string; line: number } {
  const [, file, line] = /^(.+):([1-9]\d*)$/.exec(text) ?? [];
  if (!file) throw new InvalidArgumentError("Give a file and a line number, such as 0000.jsonl.gz:51.");
  return { file, line: Number(line) };
}

export function parseSeconds(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Give a number of seconds.");
  return Number(text);
}

const parseText = (most: number) => (text: string) => {
  if (text.trim() === "" || text.length > most) throw new InvalidArgumentError(`Give 1 to ${most} characters.`);
  return text.trim();
};

/** What an offered command or an example leaves for the user to fill in: no word at all, or one in angle brackets. */
const PLACEHOLDER = /^[^\p{L}\p{N}]*$|^<[^<>]*>$|^(todo|tbd|xxx+)$/iu;

function parseReason(text: string): string {
  const reason = parseText(2000)(text);
  if (PLACEHOLDER.test(reason)) throw new InvalidArgumentError("That is a placeholder. Say why, for the record.");
  return reason;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

/** In milliseconds. */
export function parseInterval(text: string): number {
  const [, amount, unit] = /^(\d+)([smh])$/.exec(text) ?? [];
  const interval = Number(amount) * UNIT_MS[unit];
  if (!(interval > 0 && interval <= 24 * UNIT_MS.h)) throw new InvalidArgumentError("Give 1s to 24h, such as 15m.");
  return interval;
}

export const commonOptions = (): Option[] => [
  new Option(
    "--config <file>",
    "limits and policy, as YAML or JSON (default, for a command with --workspace: its tickgate.yaml)",
  ).env("TICKGATE_CONFIG"),
  new Option("--json", "print one JSON document"),
];

export const workspaceOptions = (): Option[] => [
  new Option("--workspace <dir>", "holds the state, staging and canonical/")
    .env("TICKGATE_WORKSPACE")
    .default(DEFAULT_WORKSPACE),
  new Option("--now <time>", "act as if it were this ISO time").argParser(parseTime),
  new Option("--project <id>", "act on the deployment in this Google Cloud project")
    .env("TICKGATE_PROJECT")
    .conflicts("workspace"),
  new Option("--deployment <name>", 'the name of that deployment (default: "tickgate")').env("TICKGATE_DEPLOYMENT"),
];

/** A deployment takes its source from its own config. */
export const sourceOption = (): Option =>
  new Option("--source <source>", "read raw lines, the recorder's Parquet, or both")
    .choices(SOURCE_CHOICES)
    .conflicts("project");

export const filterOptions = (): Option[] => [
  new Option("--feed <feed>", "only this feed"),
  new Option("--from <date>", "only this day and later ones").argParser(parseDate),
  new Option("--to <date>", "only this day and earlier ones").argParser(parseDate),
];

export const stateOption = (): Option =>
  new Option("--state <states>", "only these states, with commas between").argParser(parseNames);

/** Who acts and why, for the record. With no `usualReason`, a reason must be given. */
export function actionOptions(usualReason?: string): Option[] {
  const reason = new Option("--reason <text>", "why, for the record").argParser(parseReason);
  return [
    usualReason ? reason.default(usualReason) : reason.makeOptionMandatory(),
    new Option("--actor <name>", "who, for the record (default: your user name)")
      .env("TICKGATE_ACTOR")
      .argParser(parseText(200)),
    ...workspaceOptions(),
  ];
}
