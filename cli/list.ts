import { counted } from "../shared/base/wording.js";
import { plain } from "./terminal.js";

/** Resolves when the text has gone out, so that a slow reader holds the writer back. */
const write = (text: string): Promise<void> => new Promise((resolve) => process.stdout.write(text, () => resolve()));

/** Prints a list that may be too long to hold: as lines, or as one JSON document with the list under `key`. */
export class ListPrinter<T> {
  private length = 0;

  constructor(
    private readonly options: { json?: boolean },
    private readonly shape: { head: object; key: string; noun: string; lines(item: T): string[] },
  ) {}

  async add(items: readonly T[]): Promise<void> {
    const text = items.map((item) => {
      const lead = this.length++ === 0 ? this.opening() : ",";
      if (this.options.json) return `${lead}\n${plain(JSON.stringify(item))}`;
      return `${this.shape.lines(item).map(plain).join("\n")}\n`;
    });
    if (text.length > 0) await write(text.join(""));
  }

  end(): Promise<void> {
    if (this.options.json) return write(`${this.length === 0 ? this.opening() : ""}\n]}\n`);
    return write(`${counted(this.length, this.shape.noun)}\n`);
  }

  /** The document up to the list's first bracket. It waits for an item, so that an error leaves no half of it. */
  private opening(): string {
    return plain(JSON.stringify({ ...this.shape.head, [this.shape.key]: [] })).slice(0, -2);
  }
}
