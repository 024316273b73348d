import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ENGINE_FLAGS } from "../../../cli/engine-flags.js";
import { release } from "../../../shared/base/release.js";
import { inflate } from "../../../shared/input/lines/decompress.js";

/** Each of these leans on something that Node or a library does not promise. Here a change shows, and not as lost speed. */

test("zlib still gunzips into memory that it is given", async () => {
  const [memory, stored] = [Buffer.alloc(100), gzipSync("some text")];
  const room = () => ({ memory, wanted: 50 });
  for await (const text of inflate({ chunks: [stored], object: { size: stored.length } }, undefined, room))
    expect(text.buffer).toBe(memory.buffer);
  expect(memory.toString("utf8", 0, 9)).toBe("some text");
});

test("zlib still writes each piece's text over the last", async () => {
  const text = randomBytes(2 ** 20).toString("hex");
  const stored = gzipSync(text);
  const [buffers, pieces] = [new Set(), []];
  for await (const chunk of inflate({ chunks: [stored], object: { size: stored.length } }, 2 ** 12)) {
    buffers.add(chunk.buffer);
    pieces.push(chunk.toString());
  }
  expect([buffers.size, pieces.join("") === text]).toEqual([1, true]);
});

test("V8 still has the flags that the command line sets", () => {
  const options = execFileSync(process.execPath, ["--v8-options"], { encoding: "utf8" });
  for (const flag of Object.values(ENGINE_FLAGS).flat()) expect(options).toContain(`${flag.split("=")[0]} `);
});

test("a buffer that is posted to a closed port is still freed at once", () => {
  const { buffer } = Buffer.alloc(2 ** 26, 1);
  const before = process.memoryUsage().arrayBuffers;
  release(buffer);
  expect(before - process.memoryUsage().arrayBuffers).toBeGreaterThan(2 ** 25);
});
