import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { compileFunction } from "node:vm";
import type wasm from "parquet-wasm";

export type Engine = typeof wasm;

/** The first and last bytes of a Parquet file. */
export const MAGIC = Buffer.from("PAR1");

let current: Engine | undefined;

/** This thread's instance of parquet-wasm. Nothing else keeps it, so it can be dropped. */
export function parquetEngine(): Engine {
  if (current) return current;
  // The module makes its one instance as it loads, so it is run afresh and not through Node's cache of modules.
  const path = createRequire(import.meta.url).resolve("parquet-wasm");
  const module = { exports: {} };
  const load = compileFunction(readFileSync(path, "utf8"), ["module", "exports", "require", "__dirname"], {
    filename: path,
  });
  load(module, module.exports, createRequire(path), dirname(path));
  current = module.exports as Engine;
  return current;
}

/** Decodes a file. `take` is given the table, and must free it. */
export function readTable<T>(bytes: Uint8Array, options: wasm.ReaderOptions, take: (table: wasm.Table) => T): T {
  try {
    return take(parquetEngine().readParquet(bytes, options));
  } catch (error) {
    // Corrupt bytes can make it panic, and then its stack and heap are never cleaned up.
    current = undefined;
    throw error;
  }
}
