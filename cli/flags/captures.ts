import { Option } from "commander";
import { command } from "../program.js";

/** The commands that make datasets of a user's own captures. */

command(
  "manifest <folder>",
  "write a manifest for another recorder's files, so that they can be promoted",
  [
    new Option("--feed <feed>", "the feed that the files hold").makeOptionMandatory(),
    new Option("--whole-day", "have them judged against the whole day, not just the span of their data"),
    new Option("--force", "replace a manifest that is there"),
  ],
  () => import("../commands/manifest.js"),
).addHelpText("after", "\nExample:\n  tickgate manifest raw/kraken/majors/2026-07-01 --feed kraken");
