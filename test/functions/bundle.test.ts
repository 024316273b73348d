import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { NOW } from "../support/dataset.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { HELD, KALSHI, rawDays } from "./days.js";
import { FUNCTIONS, Functions, functionOf } from "./functions.js";
import { Subscriptions } from "./subscriptions.js";
import { useDeployment } from "./use-cloud.js";

const google = useDeployment();
const jsonIn = (folder, name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

function bundle(args: string[], out = tempFolder()) {
  const run = spawnSync(process.execPath, ["dist/scripts/bundle.js", "--out", out, ...args], { encoding: "utf8" });
  return { out, code: run.status, stderr: run.stderr };
}

/** Links the packages in the bundle's lock file and no others. Under --preserve-symlinks that is all that Node finds. */
function install(out: string): void {
  for (const path of Object.keys(jsonIn(out, "package-lock.json").packages)) {
    if (path.lastIndexOf("node_modules") !== 0 || !existsSync(path)) continue;
    mkdirSync(dirname(join(out, path)), { recursive: true });
    symlinkSync(realpathSync(path), join(out, path), "junction");
  }
}

/** A config that loosens a limit, and names a module that imports another. */
function configWithModule(): string {
  const folder = tempFolder();
  writeInto(folder, "rules/acme.mjs", readFileSync("test/library/acme.mjs"));
  writeInto(folder, "mine.mjs", 'export { checks } from "./rules/acme.mjs";');
  return writeInto(folder, "my.yaml", "modules: [./mine.mjs]\nlimits: {nats_continuity: {fail: 0.5}}");
}

it("runs each function from the bundle under its config, with production dependencies and its own code alone", async () => {
  const { out, stderr } = bundle(["--config", configWithModule(), "--include", "rules/acme.mjs"]);
  expect(stderr).toBe("");
  const { main, scripts } = jsonIn(out, "package.json");
  expect(scripts).toEqual({ "gcp-build": "" });
  install(out);
  expect(readdirSync(join(out, "node_modules"))).not.toContain("vitest");

  const started = {};
  for (const name of FUNCTIONS) {
    const env = { TICKGATE_UPTIME_PROJECT: "gauges" };
    started[name] = await Functions.start({
      entry: join(out, main),
      names: [name],
      env,
      node: ["--preserve-symlinks"],
    });
    onTestFinished(() => started[name].kill());
    await started[name].setClock(NOW);
  }
  google.cloud.upload(rawDays([KALSHI, HELD]));
  await new Subscriptions(google.cloud.pubsub, (message) => started[functionOf(message)].push(message)).tick().drain();
  expect(google.cloud.pubsub.on("outcomes")).toMatchObject([{ state: "promoted" }, { state: "promoted" }]);
  expect(started.validate.logs()).toContainEqual(expect.objectContaining({ dataset: KALSHI, check: "large_trades" }));

  const NEEDED_BY = {
    "/@google-cloud/monitoring/": ["discover", "validate"],
    "/parquet-wasm/": ["promote"],
    "/wasm-zstd/": ["validate", "promote"],
    "/functions/validate.js": ["validate"],
    "/functions/normalize.js": ["normalize"],
    "/functions/promote.js": ["promote"],
    "/libsql/": [],
    "/commander/": [],
  };
  const loaded = {};
  for (const name of FUNCTIONS) loaded[name] = (await started[name].loaded()).join("\n");
  const loadersOf = (part) => [part, FUNCTIONS.filter((name) => loaded[name].includes(part))];
  expect(Object.fromEntries(Object.keys(NEEDED_BY).map(loadersOf))).toEqual(NEEDED_BY);
});

describe("the bundle script", () => {
  it("leaves nothing of an earlier bundle's config", () => {
    const { out } = bundle(["--config", writeInto(tempFolder(), "a.yaml", "{}")]);
    expect(bundle([], out).code).toBe(0);
    expect(readdirSync(out).sort()).toEqual([
      "dist",
      "empty-tables",
      "package-lock.json",
      "package.json",
      "tickgate-files.json",
    ]);
    const mine = writeInto(out, "dist/notes.txt", "mine");
    expect([bundle([], out).code, existsSync(mine), existsSync(join(out, "package.json"))]).toEqual([2, true, true]);
  });

  it("finds out that a module imports a file which was left behind", () => {
    const { code, stderr } = bundle(["--config", configWithModule()]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/acme\.mjs.*--include/)]);
  });

  it("does not empty a folder that holds anything else", () => {
    const kept = writeInto(tempFolder(), "package.json", "{}");
    expect(bundle([], dirname(kept))).toMatchObject({ code: 2, stderr: expect.stringContaining("holds other files") });
    expect(existsSync(kept)).toBe(true);
  });

  it.each([
    ["limts: {}", [], "limts"],
    ["sources: {uptime_file: a.json}", [], "uptime_file"],
    ["notify: {webhook: 'http://127.0.0.1/secret'}", [], "webhook_secret"],
    ["{}", ["--include", "../outside"], "within the config's folder"],
  ])("refuses the config %s %j", (text, args, named) => {
    const { out, code, stderr } = bundle(["--config", writeInto(tempFolder(), "a.yaml", text), ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(named)]);
    expect(existsSync(join(out, "package.json"))).toBe(false);
  });
});
