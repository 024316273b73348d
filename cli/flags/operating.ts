import { Option } from "commander";
import {
  actionOptions,
  filterOptions,
  parseInterval,
  parseNames,
  parsePlace,
  parseSeconds,
  sourceOption,
  stateOption,
  workspaceOptions,
} from "../options.js";
import { command, withThreads } from "../program.js";

/** The commands that judge datasets and act on them. */

command(
  "demo",
  "make a few sample days, healthy and faulty, and run them",
  [new Option("--dir <dir>", "where to put the sample days and their workspace").default("tickgate-demo")],
  () => import("../commands/demo.js"),
);

command(
  "check <paths...>",
  "judge dataset folders, or loose captures with --feed, and write nothing",
  [
    new Option("--feed <feed>", "the feed of loose captures"),
    new Option("--all", "list every check, not just those that warned or failed"),
    sourceOption(),
  ],
  withThreads(() => import("../commands/check.js")),
).addHelpText(
  "after",
  "\nExamples:\n  tickgate check raw/kalshi/crypto/2026-07-01\n  tickgate check raw/kalshi/crypto/2026-07-*\n  tickgate check capture.jsonl.gz --feed kraken",
);

command(
  "run <raw-root>",
  "judge each new or changed day under a raw root, and promote those that pass",
  [
    new Option("--every <interval>", "keep running, with a cycle this often, such as 15m")
      .argParser(parseInterval)
      .conflicts("project"),
    ...filterOptions(),
    sourceOption(),
    ...workspaceOptions(),
  ],
  withThreads(() => import("../commands/run.js")),
).addHelpText(
  "after",
  "\nA dataset is a folder {feed}/{stream}/{date} with a manifest. The raw root is only read, unless the config names captures to import into it.",
);

command(
  "status",
  "say what needs attention, when each stream last had data, and how each day stands",
  [
    stateOption(),
    ...filterOptions(),
    new Option("--all", "list every dataset, not just the newest"),
    new Option("--strict", "exit 1 while anything needs attention, or the gate has stopped running"),
    ...workspaceOptions(),
  ],
  () => import("../commands/status.js"),
);

command(
  "show <id>",
  "show one dataset's checks, evidence and history",
  [
    new Option("--findings <check>", "list every finding of this check, with its raw line").conflicts("excluded"),
    new Option("--excluded", "list every duplicate, invalid or unknown message").conflicts("line"),
    new Option("--line <file:number>", "print one raw line, whole").argParser(parsePlace).conflicts("findings"),
    ...workspaceOptions(),
  ],
  () => import("../commands/show.js"),
).addHelpText(
  "after",
  "\nExamples:\n  tickgate show kalshi/crypto/2026-07-01\n  tickgate show kalshi/crypto/2026-07-01 --line 0000.jsonl.gz:51",
);

command(
  "release <id>",
  "promote a quarantined day in spite of the checks that you name, if it passes the others",
  [
    new Option("--waive <checks>", "the failed checks, with commas between")
      .argParser(parseNames)
      .makeOptionMandatory(),
    ...actionOptions(),
  ],
  () => import("../commands/release.js"),
).addHelpText(
  "after",
  '\nExample:\n  tickgate release kalshi/crypto/2026-07-01 --waive data_coverage --reason "the recorder was down all morning"',
);

command(
  "reject <id>",
  "close a quarantined or incomplete day without promoting it",
  actionOptions(),
  () => import("../commands/reject.js"),
);

command(
  "revoke <id>",
  "take a dataset's published revision out of the tables",
  actionOptions(),
  () => import("../commands/revoke.js"),
);

command(
  "replay [ids...]",
  "judge datasets again under today's config",
  [
    stateOption(),
    ...filterOptions(),
    sourceOption(),
    new Option("--as-it-stands", "judge an incomplete day now, without waiting for the rest of its recording"),
    new Option("--dry-run", "list the outcomes that would change, and write nothing"),
    ...actionOptions("asked for by an operator"),
  ],
  () => import("../commands/replay.js"),
).addHelpText(
  "after",
  "\nWith no id and no filter, every dataset is replayed. One that an operator rejected or revoked is reopened only by its id.",
);

command(
  "verify [ids...]",
  "check the canonical files against their promotion records, and find files that do not belong",
  workspaceOptions(),
  () => import("../commands/verify.js"),
);

command(
  "report",
  "write the HTML report: a calendar of streams by days, and a page for each dataset",
  [
    new Option(
      "--out <dir>",
      "where to write it (default: reports/ in the workspace; with --project, tickgate-report)",
    ),
    ...filterOptions(),
    ...workspaceOptions(),
  ],
  () => import("../commands/report.js"),
);

command(
  "doctor",
  "try a deployment end to end, and name what is wrong with it. It touches no dataset",
  [
    new Option("--bundle <dir>", "the bundle that it should run (default: build/bundle, if that exists)"),
    new Option("--wait <seconds>", "how long to wait for each function and job").argParser(parseSeconds).default(180),
    ...workspaceOptions().filter(({ long }) => long === "--project" || long === "--deployment"),
  ],
  () => import("../commands/doctor.js"),
);

command(
  "checks [names...]",
  "describe the checks: what each measures, its limits, and usual causes and fixes",
  [],
  () => import("../commands/checks.js"),
);
