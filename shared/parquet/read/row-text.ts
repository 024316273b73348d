import { type Table, tableFromIPC } from "@uwdata/flechette";
import { readTable } from "./engine.js";
import { type RowRange, readArrow } from "./rows.js";

const exactly = (_key: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);

const jsonOf = (value: unknown): string =>
  typeof value === "bigint"
    ? String(value)
    : JSON.stringify(Number.isFinite(value) || typeof value !== "number" ? value : String(value), exactly);

/** Gives a part's rows as JSON, for the excluded table. Few are ever asked for, so the part is decoded again then. */
export class RowTexts {
  private table: Table | undefined;

  constructor(private readonly range: RowRange) {}

  /** Every column as it is stored, with a timestamp as a count of its own unit. */
  text(row: number): string {
    this.table ??= tableFromIPC(readArrow(this.range), { useBigInt: true, useBigIntTimestamp: true });
    const { names, children } = this.table;
    const members = names.map((name, index) => `${JSON.stringify(name)}:${jsonOf(children[index].at(row))}`);
    return `{${members.join(",")}}`;
  }
}

/** Every row of a file as an object. */
export const readRecords = <T>(bytes: Uint8Array): T[] =>
  tableFromIPC(readTable(bytes, {}, (table) => table.intoIPCStream())).toArray() as T[];
