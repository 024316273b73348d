// CRC32 in parts. It is linear: that of a text is the XOR of what each byte gives at its distance from the end. So a
// level can remember its own share, and a book's CRC takes four look-ups a level. zlib has no such entry point here.

/** Ten levels of a usual book, and more than a price and a size of 28 digits each. */
const LONGEST = 256;

/** At `256 * n + byte`, what that byte leaves in the register after n more bytes. */
const AFTER = new Int32Array(256 * LONGEST);
for (let byte = 0; byte < 256; byte++) {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  AFTER[byte] = crc;
}
for (let at = 256; at < AFTER.length; at++) AFTER[at] = (AFTER[at - 256] >>> 8) ^ AFTER[AFTER[at - 256] & 255];

/** The register after `length` zero bytes. */
export function advance(crc: number, length: number): number {
  if (length > LONGEST) return advance(advance(crc, LONGEST), length - LONGEST);
  if (length >= 4) {
    const at = (length - 4) << 8;
    const first = AFTER[at + 768 + (crc & 255)] ^ AFTER[at + 512 + ((crc >>> 8) & 255)];
    return first ^ (AFTER[at + 256 + ((crc >>> 16) & 255)] ^ AFTER[at + (crc >>> 24)]);
  }
  let register = crc;
  for (let n = 0; n < length; n++) register = (register >>> 8) ^ AFTER[register & 255];
  return register;
}

const ZERO = 48;

/** A run of digits' share of a CRC. The run grows from its last digit to its first. */
export class Digits {
  share = 0;
  length = 0;

  clear(): void {
    this.share = 0;
    this.length = 0;
  }

  /** Puts a 31-bit number in front, with leading zeros up to `atLeast` digits. 0 has no digits of its own. */
  prepend(group: number, atLeast: number): void {
    let { share, length } = this;
    for (let rest = group, padded = length + atLeast; rest > 0 || length < padded; length++) {
      const tens = (rest / 10) | 0;
      share ^= AFTER[(length << 8) + ZERO + rest - 10 * tens];
      rest = tens;
    }
    this.share = share;
    this.length = length;
  }
}
