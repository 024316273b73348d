import type { Cell } from "../../../../model/cell.js";
import type { CodeGenerator } from "../../../json/generate.js";
import { numbered } from "../../../json/generate.js";
import type { ColumnReader } from "./column-reader.js";

interface Step {
  reader: ColumnReader;
  cell: Cell;
}

/** A function that gives each step's cell its value in a row of the chunk, and those of `texts` their text too. */
export function cellFiller(
  steps: readonly Step[],
  texts: readonly Step[],
  generator: CodeGenerator,
): (row: number) => void {
  const scope = {
    ...numbered(
      "cell",
      steps.map(({ cell }) => cell),
    ),
    ...numbered(
      "value",
      steps.map(({ reader }) => reader.value),
    ),
    ...numbered(
      "low",
      steps.map(({ reader }) => reader.low),
    ),
    ...numbered(
      "reader",
      steps.map(({ reader }) => reader),
    ),
  };
  const statements = steps.map((step, n) => {
    const span = texts.includes(step)
      ? "cell#.start = reader#.offsets[row]; cell#.end = reader#.offsets[row + 1];"
      : "";
    return `cell#.value = value#[row]; cell#.low = low#[row]; ${span}`.replaceAll("#", String(n));
  });
  const source = `function fillCells(row) { ${statements.join("\n")} }`;
  return generator.specialise<(row: number) => void>(scope, source);
}
