import { copyBytes, FACTOR, hashBytes, viewOf } from "../../base/bytes.js";
import { MAX_NESTING } from "../../model/limits.js";
import * as token from "./tokens.js";

/** Short enough to be under the limits on values and fields, in whatever order its keys come. */
const LONGEST_LINE = 2 ** 16;
const LONGEST_COPY = 3 * LONGEST_LINE;
/** An object's members are sorted by insertion. */
const MOST_MEMBERS = 256;

/** The key of an object's list of undeclared members. A line that has it needs an escape, and is never sorted. */
export const GATHERED = "\0";
const GATHERED_LEAD = viewOf(Buffer.from(`${JSON.stringify(GATHERED)}:[`));

/** A value of the line, with the key before it if it is a member. */
interface Node {
  keyStart: number;
  keyEnd: number;
  keyHash: number;
  start: number;
  end: number;
  children: Node[] | null;
}

/**
 * Copies a line with each object's keys in one order. A recorder that writes from a hash map gives every line a new
 * layout, while the copies share a few. So do keys that nothing reads and that are ever new: those members go into a
 * list, where they make no layout. Only whole members move, and only spaces between tokens go. So a copy that is
 * JSON has the line's values, and the line is JSON too.
 */
export class KeySorter {
  /** The copy, which ends in a newline. */
  readonly sorted = Buffer.alloc(LONGEST_COPY + token.PADDING);
  /** For each place in the copy where a value starts or ends, that place in the line. */
  readonly origins = new Int32Array(LONGEST_COPY + 1);
  /** The hashes of the keys that stay members. */
  readonly kept = new Set<number>();
  readonly target = viewOf(this.sorted);
  private bytes: Buffer = this.sorted;
  private view = this.target;

  /** Says that something reads the keys on this path. */
  keep(path: string): void {
    for (const key of path.split(/[./?[\]]/).map((name) => Buffer.from(`"${name}"`))) {
      this.kept.add(keyHashOf(viewOf(key), 0, key.length));
    }
  }

  /** False if the line from `start` to its newline is not one that it can sort. */
  sort(bytes: Buffer, view: DataView, start: number, newline: number): boolean {
    if (newline - start > LONGEST_LINE) return false;
    this.bytes = bytes;
    this.view = view;
    const root = this.value(start, start, start, 0);
    if (root === null || token.skipSpace(bytes, root.end) !== newline) return false;
    this.sorted[this.write(root, 0, token.COLON, bytes[start] === token.OPEN_LIST ? -1 : 0)] = token.NEWLINE;
    return true;
  }

  private value(keyStart: number, keyEnd: number, start: number, depth: number): Node | null {
    const { bytes, view } = this;
    const node: Node = {
      keyStart,
      keyEnd,
      keyHash: keyHashOf(view, keyStart, keyEnd),
      start,
      end: start,
      children: null,
    };
    const first = bytes[start];
    if (first === token.QUOTE) node.end = token.stringEnd(bytes, view, start + 1) + 1;
    else if (first !== token.OPEN_OBJECT && first !== token.OPEN_LIST) while (isBare(bytes[node.end])) node.end++;
    else if (depth < MAX_NESTING) node.end = this.children(node, first === token.OPEN_OBJECT, depth + 1);
    return node.end > start ? node : null;
  }

  /** Returns where the object or list ends, or -1. */
  private children(parent: Node, isObject: boolean, depth: number): number {
    const { bytes } = this;
    const close = isObject ? token.CLOSE_OBJECT : token.CLOSE_LIST;
    const children: Node[] = [];
    parent.children = children;
    let at = token.skipSpace(bytes, parent.start + 1);
    if (bytes[at] === close) return at + 1;
    for (;;) {
      const child = isObject ? this.member(at, depth) : this.value(at, at, at, depth);
      if (child === null || (isObject && children.length === MOST_MEMBERS)) return -1;
      // A repeated key stays behind its twin, so it is still the one that counts. A list's items all tie.
      let place = children.length;
      children.push(child);
      for (; place > 0 && children[place - 1].keyHash > child.keyHash; place--) children[place] = children[place - 1];
      children[place] = child;
      at = token.skipSpace(bytes, child.end);
      if (bytes[at] !== token.COMMA) return bytes[at] === close ? at + 1 : -1;
      at = token.skipSpace(bytes, at + 1);
    }
  }

  private member(start: number, depth: number): Node | null {
    const { bytes } = this;
    if (bytes[start] !== token.QUOTE) return null;
    // A key with an escape could be another's twin.
    const quote = token.plainTextEnd(this.view, start + 1);
    if (bytes[quote] !== token.QUOTE) return null;
    const colon = token.skipSpace(bytes, quote + 1);
    return bytes[colon] === token.COLON ? this.value(start, quote + 1, token.skipSpace(bytes, colon + 1), depth) : null;
  }

  /** Returns where the copy has got to. `afterKey` goes between key and value. The value lies within `lists` lists. */
  private write(
    { keyStart, keyEnd, start, end, children }: Node,
    from: number,
    afterKey: number,
    lists: number,
  ): number {
    const { bytes, view, sorted, target, origins } = this;
    copyBytes(view, keyStart, keyEnd, target, from);
    let out = from + keyEnd - keyStart;
    if (out > from) sorted[out++] = afterKey;
    origins[out] = start;
    if (children === null) {
      copyBytes(view, start, end, target, out);
      out += end - start;
    } else {
      sorted[out++] = bytes[start];
      out = this.writeChildren(children, out, bytes[start] === token.OPEN_LIST, lists);
      sorted[out++] = bytes[end - 1];
    }
    origins[out] = end;
    return out;
  }

  private writeChildren(children: readonly Node[], from: number, isList: boolean, lists: number): number {
    const { sorted, kept } = this;
    let out = from;
    let gathered: Node[] | undefined;
    for (let n = 0; n < children.length; n++) {
      const child = children[n];
      const { keyHash } = child;
      // The tape does not keep deeper lists, and a repeated key must count once.
      if (!isList && lists < 2 && !kept.has(keyHash) && !isRepeated(children, n)) {
        gathered ??= [];
        gathered.push(child);
        continue;
      }
      if (out > from) sorted[out++] = token.COMMA;
      out = this.write(child, out, token.COLON, lists + Number(isList));
    }
    if (!gathered) return out;
    if (out > from) sorted[out++] = token.COMMA;
    copyBytes(GATHERED_LEAD, 0, GATHERED_LEAD.byteLength, this.target, out);
    out += GATHERED_LEAD.byteLength;
    for (const child of gathered) {
      out = this.write(child, out, token.COMMA, 2);
      sorted[out++] = token.COMMA;
    }
    sorted[out - 1] = token.CLOSE_LIST;
    return out;
  }
}

const keyHashOf = (view: DataView, start: number, end: number): number =>
  end > start ? hashBytes(view, start, end, FACTOR) >> 2 : 0;

const isRepeated = (sorted: readonly Node[], n: number): boolean =>
  (n > 0 && sorted[n - 1].keyHash === sorted[n].keyHash) ||
  (n + 1 < sorted.length && sorted[n + 1].keyHash === sorted[n].keyHash);

/** A byte of a number, `true`, `false` or `null`: a digit, a letter, or one of `+-.`. The scanner judges the whole. */
const isBare = (byte: number): boolean =>
  token.isDigit(byte) ||
  ((byte | 0x20) - 0x61) >>> 0 < 26 ||
  byte === token.MINUS ||
  byte === token.POINT ||
  byte === 0x2b;
