#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { codeOf, messageOf } from "../shared/base/errors.js";
import "./flags/operating.js";
import "./flags/captures.js";
import "./flags/research.js";
import { program } from "./program.js";
import { EXIT, plain } from "./terminal.js";

// By default V8 optimises hundreds of parquet-wasm's functions that one command uses too little to pay for it.
setFlagsFromString("--wasm-tiering-budget=200000000");
// The heap is small and the columns lie outside it, so by default V8 collects all of it several times a second.
setFlagsFromString("--heap-growing-percent=300");

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.stderr.write(`tickgate: ${plain(messageOf(error))}\n`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.error;
}
