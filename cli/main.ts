#!/usr/bin/env node
import { CommanderError } from "commander";
import { codeOf, messageOf } from "../shared/base/errors.js";
import "./flags/operating.js";
import "./flags/captures.js";
import "./flags/research.js";
import { program } from "./program.js";
import { EXIT, plain } from "./terminal.js";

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
