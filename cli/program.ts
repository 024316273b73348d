import { Command, type Option } from "commander";
import { PRODUCT_VERSION } from "../shared/base/version.js";
import { setEngineFlags } from "./engine-flags.js";
import { commonOptions, type WorkspaceOptions, withOwnConfig } from "./options.js";
import { plain } from "./terminal.js";

/** How a command is declared. A command's code is loaded only when it runs, so that help is quick. */

export const program = new Command("tickgate")
  .description("Judges recorded market data, and promotes it as exact canonical Parquet or quarantines it.")
  .version(PRODUCT_VERSION)
  .exitOverride()
  .configureOutput({
    outputError: (text, write) =>
      write(
        `tickgate: ${plain(
          text
            .replace(/^error: /, "")
            .trim()
            .replace("\n", " "),
        )}\n`,
      ),
  })
  .addHelpText("after", "\nExit codes: 0 success, warnings included; 1 data failed; 2 a usage or operating error.");

/** A command takes its arguments and then its options, and returns its exit code. */
type Load = () => Promise<{ default: (...args: never[]) => Promise<number> }>;

export function command(usage: string, description: string, options: Option[], load: Load): Command {
  const declared = program.command(usage).description(description);
  for (const option of [...options, ...commonOptions()]) declared.addOption(option);
  return declared.action(async (...args: unknown[]) => {
    Object.assign(declared.opts(), withOwnConfig(declared.opts<WorkspaceOptions>()));
    process.exitCode = await (await load()).default(...(args as never[]));
  });
}

/** For a command whose time goes to decoding. A thread takes as long to start as the command's code does to load. */
export const withThreads =
  (load: Load): Load =>
  async () => {
    await (await import("./threads.js")).workers.start();
    const loaded = await load();
    setEngineFlags("onceLoaded");
    return loaded;
  };
