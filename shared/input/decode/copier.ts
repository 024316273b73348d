import { FACTOR } from "../../base/bytes.js";
import type { Cells } from "../../model/cell.js";
import type { TableBuilder } from "../../model/columns/builder.js";
import { type ColumnKind, isFloatKind } from "../../model/columns/rows.js";
import type { CodeGenerator } from "../json/generate.js";
import { instantiate, Usage } from "../json/generate.js";

/** Adds a row for this line, and returns `digest` with the row's values mixed in. */
type Copy = (line: number, item: number, digest: number) => number;

/** How a cell that has a value is stored, and what of it goes into the digest. `#` is the column's number. */
function statements(kind: ColumnKind): [store: string, hashed: string] {
  if (kind === "text")
    return ["array#.ends.data[row] = array#.heap.add(cell#.view, cell#.start, cell#.end)", "cell#.low"];
  if (kind === "decimal")
    return ["array#.data[row] = value; low#.data[row] = cell#.low", "(value | 0) + (cell#.low | 0)"];
  // A name's id differs from batch to batch. Its hash does not.
  if (kind === "name") return ["array#.data[row] = value", "cell#.low"];
  return ["array#.data[row] = value", isFloatKind(kind) ? "(value | 0) + (cell#.low | 0)" : "value"];
}

/** Copies cells to the columns of the same names. */
export class Copier {
  copy: Copy;

  constructor(table: TableBuilder, type: number, cells: Cells, generator: CodeGenerator) {
    const scope: Record<string, unknown> = { table, type };
    const places = ["line", "type", "item"].filter((name) => name in table.columns);
    for (const name of places) scope[`${name}s`] = table.int(name);
    const columns = Object.entries(table.columns).filter(([name]) => cells[name]);
    const copies = columns.map(([name, kind], n) => {
      scope[`cell${n}`] = cells[name];
      scope[`array${n}`] = kind === "text" ? table.text(name) : isFloatKind(kind) ? table.float(name) : table.int(name);
      if (kind === "decimal") scope[`low${n}`] = table.float(`${name}_low`);
      const [store, hashed] = statements(kind);
      const digest = `digest = (Math.imul(digest, ${FACTOR}) + ((${hashed}) | 0)) | 0`;
      return `value = cell#.value; if (value === value) { ${store}; ${digest}; }`.replaceAll("#", String(n));
    });
    const source = `function copy(line, item, digest) {
      const row = table.add(1);
      let value;
      digest |= 0;
      ${places.map((name) => `${name}s.data[row] = ${name};`).join(" ")}
      ${copies.join("\n")}
      return digest;
    }`;

    const general = instantiate<Copy>(scope, source);
    const usage = new Usage();
    this.copy = (line, item, digest) => {
      if (generator.isDue(usage)) this.copy = generator.specialise<Copy>(scope, source);
      return general(line, item, digest);
    };
  }
}
