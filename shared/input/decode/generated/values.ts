import { POWERS, SCALE } from "../../../model/columns/decimal.js";
import { Read } from "../../../model/fields.js";
import { type Code, js, Local } from "../../json/generate.js";
import { Form, Op } from "../../json/layout.js";
import { ESCAPED, ends, mantissas, PLAIN, scales, starts } from "../../json/tape.js";
import { MINUS, POINT, plainTextEnd, ZERO } from "../../json/tokens.js";
import type { Step } from "../binding.js";
import type { CellReader } from "../cell-reader.js";
import { parseIsoTime } from "../iso-time.js";
import { nearest } from "../long-number.js";

/**
 * The source for one value of a layout. It takes only the forms that the value has had so far, such as whole numbers
 * with no sign. Any other runs `fail`, and the plain path reads the line.
 */

const SAFE = Number.MAX_SAFE_INTEGER;

const NUMBER_READS = [Read.Decimal, Read.Double, Read.Integer, Read.Counter, Read.Time];

export class ValueCode {
  /** Where it lies, without any quotes. */
  readonly start = new Local();
  readonly end = new Local();
  /** Moves `at` to its end. */
  readonly scan: Code;
  /** Puts it on the tape, for a reader of the plain path. */
  readonly onTape: Code;
  /** Runs `fail` for a string with escapes. */
  readonly needsPlain: Code = js``;
  /** Set for a number that is read in variables. It is `mantissa` times 10^-`scale`. */
  private readonly number: { mantissa: Local; scale: Local } | undefined;
  /** Set for a `Long` one: the lowest 32 bits of its digits, which `mantissa` may have lost to rounding. */
  private readonly bits: Local | undefined;

  /** `reads` is how the fields that come from it are read. */
  constructor(
    op: Op,
    private readonly forms: Form,
    reads: readonly Read[],
    readonly slot: number,
    { scanner }: CellReader,
    private readonly fail: Code,
  ) {
    const { start, end } = this;
    const isNumber = op === Op.Number || reads.some((read) => NUMBER_READS.includes(read));
    let scan: Code;
    const unusual = reads.every((read) => read === Read.Double) ? Form.Other : Form.Other | Form.Long;
    if (forms & (isNumber ? unusual : Form.Escaped)) {
      const general = op === Op.Number ? op : isNumber ? Op.NumberText : Op.Text;
      scan = js`if (${scanner}.value(${general}, at, ${slot}) < 0) ${fail} at = ${ends}[${slot}];`;
      this.onTape = js``;
      this.needsPlain = js`if (${scales}[${slot}] === ${ESCAPED}) ${fail}`;
    } else if (isNumber) {
      this.number = { mantissa: new Local(), scale: new Local() };
      this.bits = forms & Form.Long ? new Local() : undefined;
      scan = this.scanNumber(this.number, reads.length > 0);
      this.onTape = js`${mantissas}[${slot}] = ${this.number.mantissa}; ${this.mark(this.number.scale)}`;
    } else {
      // The empty string is another layout.
      scan = js`at = ${plainTextEnd}(view, at); if (at === ${start}) ${fail}`;
      this.onTape = this.mark(PLAIN);
    }
    this.scan = js`const ${start} = at; ${scan} const ${end} = at;`;
  }

  mark(scale: Local | number): Code {
    const { slot, start, end } = this;
    return js`${starts}[${slot}] = ${start}; ${ends}[${slot}] = ${end}; ${scales}[${slot}] = ${scale};`;
  }

  /** Declares `value` and `low` as the step's reader would set them. Undefined where that reader has to be called. */
  convert({ read, power, source }: Step, value: Local, low: Local): Code | undefined {
    if (read === Read.IsoTime) {
      return js`${this.needsPlain} let ${value} = ${parseIsoTime}(view, ${this.start}, ${this.end});
        const ${low} = 0;
        if (!(Math.abs(${value}) <= ${SAFE})) ${this.fail}`;
    }
    if (!this.number || !NUMBER_READS.includes(read)) return undefined;
    const { mantissa, scale } = this.number;
    const places = js`(${scale} - ${power})`;
    if (this.bits) {
      if (power !== 0) return undefined;
      const size = js`Math.abs(${mantissa})`;
      return js`const ${value} = Math.sign(${mantissa}) * ${nearest}(${size}, (${this.bits} - (${size} | 0)) | 0, ${scale});
        const ${low} = ${value} * 1e9;
        if (${value} !== ${value}) ${this.fail}`;
    }
    if (read === Read.Double) {
      return js`if (${places} >>> 0 >= ${POWERS.length}) ${this.fail}
        const ${value} = ${mantissa} / ${POWERS}[${places}], ${low} = ${value} * 1e9;`;
    }
    if (read === Read.Decimal) {
      // As in `setScaled`.
      const base = js`${POWERS}[${places} + 2]`;
      return js`if (${places} >>> 0 > ${SCALE}) ${this.fail}
        const ${value} = ${mantissa} / ${POWERS}[${places}] + 0;
        const ${low} = (${mantissa} - Math.trunc(${mantissa} / ${base}) * ${base}) * ${POWERS}[${SCALE} - ${places}] + 0;`;
    }
    if (this.forms & Form.Fraction || power < 0) return undefined;
    const factor = read === Read.Counter ? 1 : 10 ** power;
    const microsFrom = source.time?.microsFrom ?? Number.POSITIVE_INFINITY;
    return js`const ${value} = ${mantissa} * (${mantissa} < ${microsFrom} ? ${factor} : 1) + 0, ${low} = 0;
      if (Math.abs(${value}) > ${SAFE}) ${this.fail}`;
  }

  /** V8 compiles a function again when it reaches an operation for the first time, so few of these are conditional. */
  private scanNumber({ mantissa, scale }: { mantissa: Local; scale: Local }, isRead: boolean): Code {
    const { fail, forms, bits } = this;
    const append = (base: number): Code => js`
      ${isRead && js`${mantissa} = ${mantissa} * ${base} + digit;`}
      ${isRead && !!bits && js`${bits} = (Math.imul(${bits}, ${base}) + digit) | 0;`}`;
    const isWord = js`((((digit = view.getInt32(at, true) ^ 0x30303030) + 0x06060606) | digit) & 0xf0f0f0f0) === 0`;
    const word = js`${isRead && js`digit = Math.imul((Math.imul(digit, 2561) >>> 8) & 0xff00ff, 0x640001) >>> 16;`}
      ${append(1e4)}
      at = (at + 4) | 0;`;
    // Digits are taken four at a time, as far as every number so far has had them. A long fraction may have more.
    const digits = (words: Form): Code => {
      const seen = Math.floor(forms / words) & 0xff;
      return js`${Array(Math.max(0, 31 - Math.clz32(seen & -seen))).fill(js`if (!(${isWord})) ${fail} ${word}`)}
        ${!!bits && words === Form.FractionWords && js`while (${isWord}) { ${word} }`}
        for (; (digit = view.getUint8(at) - ${ZERO}) >>> 0 < 10; at = (at + 1) | 0) { ${append(10)} }`;
    };
    const exponent = js`if ((digit | 0x20) === ${0x65 - ZERO}) {
      const places = view.getUint8(at + 2) - ${ZERO};
      if (view.getUint8(at + 1) !== ${MINUS} || places >>> 0 > 9) ${fail}
      digit = view.getUint8(at + 3) - ${ZERO};
      const hasTwo = Number(digit >>> 0 < 10);
      ${scale} = (${scale} + places + hasTwo * (9 * places + digit)) | 0;
      at = (at + 3 + hasTwo) | 0;
    }`;
    const fraction = js`if (digit === ${POINT - ZERO}) {
      const point = (at = (at + 1) | 0);
      ${digits(Form.FractionWords)}
      ${scale} = (at - point) | 0;
      if (${scale} === 0) ${fail}
    }`;
    const isSigned = (forms & Form.Signed) !== 0;
    // Starting from -0 keeps V8 from compiling this for small integers first.
    return js`let ${mantissa} = -0, ${scale} = 0 ${!!bits && js`, ${bits} = 0`};
      {
        ${isSigned && js`const minus = view.getUint8(at) === ${MINUS} ? 1 : 0; at = (at + minus) | 0;`}
        const first = at, isZero = view.getUint8(at) === ${ZERO};
        let digit;
        ${digits(Form.WholeWords)}
        if (at === first || (at - first > 1 && isZero)) ${fail}
        ${(forms & Form.Fraction) !== 0 && fraction}
        ${bits ? exponent : isRead && js`if (${mantissa} > ${SAFE}) ${fail}`}
        ${isRead && isSigned && js`${mantissa} *= 1 - 2 * minus;`}
      }`;
  }
}

/** Whether the input at `at` differs from these bytes. See `Edge.words`. */
export function differs(constant: Buffer): Code {
  const { length } = constant;
  const size = [8, 4, 2, 1].find((bytes) => bytes <= length) as number;
  const tests = Array.from({ length: Math.ceil(length / size) }, (_, n) => {
    const offset = Math.min(size * n, length - size);
    const place = js`(at + ${offset}) | 0`;
    if (size === 8) return js`|| view.getFloat64(${place}, true) !== ${constant.readDoubleLE(offset)}`;
    const get = size === 4 ? js`getInt32` : size === 2 ? js`getInt16` : js`getInt8`;
    return js`|| view.${get}(${place}, true) !== ${constant.readIntLE(offset, size)}`;
  });
  return js`(false ${tests})`;
}
