// CRC32 in parts. It is linear: that of a text is the XOR of what each byte gives at its distance from the end. So a
// level can remember its own share, and a book's CRC takes four look-ups a level. zlib has no such entry point here.

/** Ten levels of a usual book, and more than a price and a size of 28 digits each. */
const LONGEST = 256;

/** At `256 * n + byte`, what the register's highest byte leaves in it after n zero bytes. A lower byte is further on. */
const AFTER = new Int32Array(256 * (LONGEST + 4));
const BYTE_TABLE = 256 * 4;
for (let byte = 0; byte < 256; byte++) {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  AFTER[BYTE_TABLE + byte] = crc;
  AFTER[byte] = byte << 24;
}
for (let at = 256; at < AFTER.length; at++)
  AFTER[at] = (AFTER[at - 256] >>> 8) ^ AFTER[BYTE_TABLE + (AFTER[at - 256] & 255)];

/** The register after `length` zero bytes, up to `LONGEST`. */
export function advance(crc: number, length: number): number {
  const at = length << 8;
  const first = AFTER[at + 768 + (crc & 255)] ^ AFTER[at + 512 + ((crc >>> 8) & 255)];
  return first ^ (AFTER[at + 256 + ((crc >>> 16) & 255)] ^ AFTER[at + (crc >>> 24)]);
}

/** The same for any length. */
export const advanceFar = (crc: number, length: number): number =>
  length > LONGEST ? advanceFar(advance(crc, LONGEST), length - LONGEST) : advance(crc, length);

/** The share of a run of the character 0, by its length. A digit's character is that, XOR its value. */
const ZEROS = new Int32Array(LONGEST);
for (let length = 1; length < LONGEST; length++) ZEROS[length] = advance(ZEROS[length - 1] ^ 0x30, 1);

/** The values of a number's two digits, as two bytes. */
const PAIRS = Int32Array.from({ length: 100 }, (_, pair) => Math.floor(pair / 10) | ((pair % 10) << 8));
const TENS = Int32Array.from({ length: 10 }, (_, power) => 10 ** power);

export const GROUP = 1e8;

const wordOf = (four: number): number => PAIRS[(four / 100) | 0] | (PAIRS[four % 100] << 16);

/** A run of digits' share of a CRC. The run grows from its last digit to its first. */
export class Digits {
  length = 0;
  private values = 0;

  get share(): number {
    return this.values ^ ZEROS[this.length];
  }

  clear(): void {
    this.values = 0;
    this.length = 0;
  }

  /** Puts a number below `GROUP` in front: with leading zeros if `isPadded`, and otherwise with no digit for 0. */
  prepend(group: number, isPadded: boolean): void {
    const { length } = this;
    this.values ^= advance(wordOf(group % 1e4), length + 4) ^ advance(wordOf((group / 1e4) | 0), length + 8);
    // The number of bits gives that of the digits to within one.
    const digits = ((32 - Math.clz32(group)) * 1233) >> 12;
    this.length = length + (isPadded ? 8 : digits + Number(group >= TENS[digits]));
  }
}
