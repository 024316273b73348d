import { join } from "node:path";
import { stamped } from "../../shared/sample/archive.js";
import { GzipFile } from "../../shared/sample/gzip-file.js";
import { type SampleLine, sampleDay } from "../../test/sample/day.js";
import { CLI, inScratch, type Measured, measure, median, rounded } from "../measure.js";
import { DATE, makeDay, makeStreams, runArgs } from "./days.js";

const ENVELOPES: Record<string, (line: SampleLine) => string> = {
  "the archiver's stamps": stamped,
  "a time first": ({ text, ms }) => `${ms}000000 ${text}`,
  "a wrapper": ({ text, ms }) => `{"ts":${ms},"msg":${text}}`,
  "a wrapper of escaped text": ({ text, ms }) => `{"ts":${ms},"msg":${JSON.stringify(text)}}`,
};

const CHAINED_DAYS = 3;

/** Times the envelopes, `import`, `export` and a chain of days, each against the plainer job that it adds to. */
export async function interfaces(lines: number, runs: number): Promise<void> {
  const rows: Record<string, object> = {};
  const timed = (args: (run: number) => string[]): Measured =>
    median(Array.from({ length: runs }, (_, run) => measure([CLI, ...args(run)])));
  const note = (job: string, { seconds, mb }: Measured, plain: number): void => {
    rows[job] = { s: rounded(seconds), MB: mb, times: rounded(seconds / plain) };
  };
  const shape = { feed: "kalshi", lines, bookShare: 0.9 } as const;

  await inScratch((scratch) => {
    let plain: number | undefined;
    for (const [index, [name, wrap]] of Object.entries(ENVELOPES).entries()) {
      const path = join(scratch, `${index}.jsonl.gz`);
      const file = new GzipFile(path, 1);
      for (const line of sampleDay({ ...shape, date: DATE, instruments: 200 })) file.write(`${wrap(line)}\n`);
      file.close();
      const checked = timed(() => ["check", path, "--feed", "kalshi"]);
      plain ??= checked.seconds;
      note(`check, ${name}`, checked, plain);
      if (index !== 1) continue;
      note(
        "import, against check",
        timed((run) => ["import", path, "--feed", "kalshi", "--into", join(scratch, `raw-${run}`)]),
        checked.seconds,
      );
    }

    const { root } = makeDay("books", { ...shape, depth: 10 });
    const ran = timed((run) => runArgs(root, join(scratch, `workspace-${run}`)));
    for (const format of ["tardis", "hftbacktest"]) {
      const args = (run: number): string[] => [
        "export",
        "--format",
        format,
        "--out",
        join(scratch, `${format}-${run}`),
      ];
      note(
        `export as ${format}, against run`,
        timed((run) => [...args(run), "--workspace", join(scratch, "workspace-0")]),
        ran.seconds,
      );
    }

    // The same days with no day before them: each is a stream of its own.
    const options = { ...shape, lines: Math.round(lines / CHAINED_DAYS) };
    const [alone, chained] = [
      makeStreams("chain", CHAINED_DAYS, { ...options, days: 1 }),
      makeStreams("chain", 1, { ...options, days: CHAINED_DAYS }),
    ].map((days, index) => timed((run) => runArgs(days, join(scratch, `chain-${index}-${run}`))));
    note("run of chained days, against as many alone", chained, alone.seconds);
  });
  console.table(rows);
}
