import { createRequire } from "node:module";
import type wasm from "parquet-wasm";

export type Engine = typeof wasm;

/** The first and last bytes of a Parquet file. */
export const MAGIC = Buffer.from("PAR1");

let current: Engine | undefined;

/** This thread's instance of parquet-wasm. Nothing else keeps it, so it can be dropped. */
export function parquetEngine(): Engine {
  if (current) return current;
  const require = createRequire(import.meta.url);
  const path = require.resolve("parquet-wasm");
  const shared = require.cache[path];
  delete require.cache[path];
  current = require(path) as Engine;
  if (shared) require.cache[path] = shared;
  else delete require.cache[path];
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
