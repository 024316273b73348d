let arena = new Int32Array(0);
let used = 0;

/** Memory with anything in it, which holds until `reuseScratch`. */
export function scratch(words: number): Int32Array {
  // An even start lets doubles lie there too.
  const size = words + (words & 1);
  if (used + size > arena.length) {
    arena = new Int32Array(2 * (used + size));
    used = 0;
  }
  used += size;
  return arena.subarray(used - size, used - size + words);
}

export function scratchBytes(length: number): Uint8Array {
  const { buffer, byteOffset } = scratch((length + 3) >> 2);
  return new Uint8Array(buffer, byteOffset, length);
}

export function reuseScratch(): void {
  used = 0;
}
