import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Command } from "commander";
import { parseDocument } from "yaml";
import { messageOf, UsageError } from "../shared/base/errors.js";
import { namedModules } from "../shared/judge/config/schema.js";
import { TableBuilder } from "../shared/model/columns/builder.js";
import { Names } from "../shared/model/columns/names.js";
import { jsonBytes } from "../shared/model/objects.js";
import { takePart } from "../shared/model/part.js";
import { CANONICAL_TABLES, TABLE_NAMES } from "../shared/model/tables.js";
import { encodePart } from "../shared/parquet/write/encoded-part.js";
import { writeParquet } from "../shared/parquet/write/file.js";
import { BUNDLED_CONFIG } from "../shared/platform/gcp/settings.js";
import { emptyOwnFolder, writeInventory } from "../shared/platform/local/inventory.js";

/** Writes the source that all four functions are deployed from. Cloud Build installs its dependencies. */

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const ENTRY = "dist/functions/index.js";

/** npm runs a script from the package's root, and says where it was called from. */
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

const readJsonFile = (path: string) => JSON.parse(readFileSync(path, "utf8"));

function writeCode(out: string): void {
  const { name, version, license, type, exports, dependencies } = readJsonFile(join(ROOT, "package.json"));
  const left = ["cli", "scripts"].map((folder) => join(ROOT, "dist", folder));
  const filter = (path: string): boolean => !left.includes(path) && !path.endsWith(".d.ts");
  cpSync(join(ROOT, "dist"), join(out, "dist"), { recursive: true, filter });
  // An empty gcp-build keeps Cloud Build from compiling. The name and exports let a plugin import "tickgate".
  const scripts = { "gcp-build": "" };
  const manifest = { name, version, license, private: true, type, main: ENTRY, exports, scripts, dependencies };
  writeFileSync(join(out, "package.json"), jsonBytes(manifest));

  const lock = readJsonFile(join(ROOT, "package-lock.json"));
  const needed = Object.entries<{ dev?: boolean }>(lock.packages).filter(([, entry]) => !entry.dev);
  const packages = { ...Object.fromEntries(needed), "": { name, version, license, dependencies } };
  writeFileSync(join(out, "package-lock.json"), jsonBytes({ ...lock, packages }));
}

/** Terraform makes BigQuery's tables from these. */
async function writeEmptyTables(folder: string): Promise<void> {
  mkdirSync(folder);
  for (const table of TABLE_NAMES) {
    const part = takePart(table, new TableBuilder(CANONICAL_TABLES[table]).peek(), new Names());
    writeFileSync(join(folder, `${table}.parquet`), writeParquet((await encodePart(part)).bytes).bytes);
  }
}

/** The modules that a config names. Whatever is wrong with it is told when it is loaded from the bundle. */
function modulesOf(config: string): string[] {
  const document = parseDocument(readFileSync(config, "utf8")).toJS();
  return namedModules.safeParse(document).data?.modules ?? [];
}

function writeConfig(out: string, config: string, companions: readonly string[]): void {
  const target = join(out, BUNDLED_CONFIG);
  for (const path of companions) {
    const place = relative(dirname(config), resolve(dirname(config), path));
    if (isAbsolute(path) || place.split(sep)[0] === "..") {
      throw new UsageError(`${path} cannot be bundled: it must be a relative path within the config's folder`);
    }
    cpSync(join(dirname(config), place), join(dirname(target), place), { recursive: true, dereference: true });
  }
  cpSync(config, target, { dereference: true });
}

/** A module that imports a file which was left behind is found now, and not by the first message. */
function tryConfig(out: string): void {
  const loader = JSON.stringify(pathToFileURL(join(out, "dist/shared/judge/config/config.js")).href);
  const script = `try {
    const { uptimeFile, file } = await (await import(${loader})).loadConfig(process.argv[1]);
    if (uptimeFile) throw new Error("a deployment reads uptime from Monitoring: leave out uptime_file");
    if (file.notify?.webhook) throw new Error("a bundle is no place for a secret: leave out notify.webhook, and set Terraform's webhook_secret");
  } catch (error) {
    console.error(error.message + (/Cannot find module/.test(error.message) ? ": add it with --include" : ""));
    process.exit(1);
  }`;
  symlinkSync(join(ROOT, "node_modules"), join(out, "node_modules"), "junction");
  const args = ["--input-type=module", "--eval", script, join(out, BUNDLED_CONFIG)];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  rmSync(join(out, "node_modules"));
  if (status !== 0) throw new UsageError(`the config does not load from the bundle: ${stderr.trim()}`);
}

async function bundle({
  out,
  config,
  include = [],
}: {
  out: string;
  config?: string;
  include?: string[];
}): Promise<void> {
  if (!config && include.length > 0) throw new UsageError("--include needs --config");
  const companions = config ? [...modulesOf(config), ...include] : [];
  emptyOwnFolder(out, "--out");
  try {
    writeCode(out);
    await writeEmptyTables(join(out, "empty-tables"));
    if (config) writeConfig(out, config, companions);
    if (config) tryConfig(out);
    writeInventory(out);
  } catch (error) {
    // Half a bundle must not be deployed. The folder had no file before, so all that it holds is ours.
    if (existsSync(out)) writeInventory(out);
    emptyOwnFolder(out, "--out");
    throw error;
  }
  console.log(`Wrote ${out}, with ${config ?? "the default config"}.`);
}

await new Command("npm run bundle --")
  .option("--config <file>", "limits and policy for the deployment, with the modules that it names", fromCaller)
  .option("--include <paths...>", "files or folders that those modules import, from the config's folder")
  .option("--out <dir>", "where to write the bundle", fromCaller, join(ROOT, "build/bundle"))
  .action(bundle)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`bundle: ${messageOf(error)}`);
    process.exitCode = 2;
  });
