import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { BLOCK_BYTES, blocksOf, recycle } from "../../../shared/input/lines/blocks.js";
import { inflate } from "../../../shared/input/lines/decompress.js";

const digest = (bytes) => createHash("sha1").update(bytes).digest("hex");
const lines = (count: number, first = 0) =>
  Buffer.from(Array.from({ length: count }, (_, n) => `{"seq":${n},"id":"${digest(String(first + n))}"}\n`).join(""));

const ORDINARY = lines(200_000);

function storedOf(bytes: Buffer) {
  const read = function* () {
    for (let at = 0; at < bytes.length; at += 2 ** 21) yield bytes.subarray(at, at + 2 ** 21);
  };
  return { chunks: read(), store: { read }, object: { size: bytes.length } };
}

async function cut(bytes: Buffer) {
  const found = { blocks: [], length: 0, damage: undefined };
  try {
    for await (const block of blocksOf(storedOf(bytes))) {
      found.blocks.push(digest(block.bytes.subarray(0, block.length)));
      found.length += block.length;
      recycle(block);
    }
  } catch (error) {
    found.damage = error.kind;
  }
  return found;
}

test.each([
  ["ordinary lines", [ORDINARY]],
  ["a line of several blocks", [ORDINARY, Buffer.alloc(3 * BLOCK_BYTES, "ab"), lines(10)]],
  ["hours of one heartbeat, which unpack to more than one turn may hold", [ORDINARY, Buffer.alloc(150e6, "PONG\n")]],
])("gzip gives the blocks that plain text does: %s", async (_, parts) => {
  const text = Buffer.concat(parts);
  const plain = await cut(text);
  expect(plain).toMatchObject({ length: text.length, damage: undefined });
  expect(await cut(gzipSync(text, { level: 1 }))).toEqual(plain);
});

test.each([
  ["cut", (stored) => stored.subarray(0, -100_000)],
  ["cut", (stored) => Buffer.concat([stored, Buffer.from("not gzip")])],
  ["corrupt", (stored) => Buffer.concat([stored.subarray(0, -8), Buffer.alloc(8)])],
])("a file that is %s gives all the text that it gives a piece at a time", async (damage, spoil) => {
  const stored = spoil(gzipSync(ORDINARY, { level: 1 }));
  const pieces = [];
  await expect(async () => {
    for await (const text of inflate(storedOf(stored))) pieces.push(Buffer.from(text));
  }).rejects.toThrow();
  const text = Buffer.concat(pieces);
  expect(text.length).toBeGreaterThan(0.9 * ORDINARY.length);
  expect(await cut(stored)).toEqual({ ...(await cut(text)), damage });
});
