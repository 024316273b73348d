import { InvalidArgumentError, Option } from "commander";
import { DEFAULT_TYPES, EXPORT_FORMATS, TARDIS_TYPES } from "../../shared/research/export/types.js";
import { filterOptions, parseNames, workspaceOptions } from "../options.js";
import { command } from "../program.js";

/** The commands that take promoted days to a researcher's tools. */

function parseTypes(text: string, earlier?: string[]): string[] {
  const types = parseNames(text, earlier);
  if (types.every((type) => TARDIS_TYPES.some((known) => known === type))) return [...new Set(types)];
  throw new InvalidArgumentError(`The types are ${TARDIS_TYPES.join(", ")}.`);
}

command(
  "export [ids...]",
  "write promoted days as a backtester's files, with their incidents beside them",
  [
    new Option("--format <format>", "Tardis CSV, or hftbacktest's npz").choices(EXPORT_FORMATS).makeOptionMandatory(),
    new Option("--out <dir>", "where to write them").makeOptionMandatory(),
    new Option(
      "--type <types>",
      `for tardis: ${TARDIS_TYPES.join(", ")} (default: ${DEFAULT_TYPES.join(",")})`,
    ).argParser(parseTypes),
    new Option("--instrument <names>", "only these instruments, with commas between").argParser(parseNames),
    ...filterOptions(),
    ...workspaceOptions(),
  ],
  () => import("../commands/export.js"),
).addHelpText(
  "after",
  "\nWith no id and no filter, every promoted day is written.\n\nExample:\n  tickgate export kalshi/crypto/2026-07-01 --format tardis --type trades,quotes --out backtest",
);

command(
  "views",
  "print DuckDB SQL that makes a view of each table, views without incidents, and macros for books and bars",
  workspaceOptions(),
  () => import("../commands/views.js"),
).addHelpText("after", "\nExample:\n  tickgate views > views.sql && duckdb -init views.sql");
