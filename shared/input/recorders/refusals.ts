import { clipped } from "../../base/wording.js";
import type { Venue } from "../../model/venue.js";
import { most } from "./define.js";
import { asFrame, framesIn, isFrameOf, isObject, jsonIn } from "./frames.js";
import { timeIn } from "./time.js";
import { leadingTime } from "./time-first.js";

const ONE_A_LINE = "tickgate reads the venue's own frames, one a line";

/** Lines as each of these begins, once bytes that are not UTF-8 have been replaced. */
const ARCHIVES = { bzip2: /^BZh\d1AY/, xz: /^\ufffd7zXZ/, zip: /^PK\p{Cc}{2}/u, lz4: /^\p{Cc}"M\p{Cc}/u };

function formOf(lines: readonly string[]): string | undefined {
  const [first] = lines;
  const archive = Object.entries(ARCHIVES).find(([, start]) => start.test(first));
  if (archive) return `it is compressed with ${archive[0]}, and only gzip and zstd are read: decompress it`;
  if (first.startsWith("\ufffd\ufffd") && first.includes("\0")) return "it is UTF-16 text: save it as UTF-8";
  const isList = first.startsWith("[");
  const isSpread =
    /^[[{]+$/.test(first) || (isList && first.endsWith(",") && most(lines, (line) => line.endsWith(",")));
  if (isSpread && !most(lines, (line) => isObject(jsonIn(line))))
    return `it is one JSON document over many lines, and ${ONE_A_LINE}: convert it with jq -c '${isList ? ".[]" : "."}'`;
  if (
    most(
      lines,
      (line) =>
        /[,;\t]/.test(line) &&
        !isObject(jsonIn(line)) &&
        !/^[\d\s:.+TZ,|-]*[{[]/.test(line) &&
        !line.includes("\ufffd"),
    )
  )
    return `it is CSV or another table, and ${ONE_A_LINE}: record the socket's messages as they come`;
  if (most(lines, (line) => Number.isNaN(timeIn(leadingTime(line) ?? 1e9))))
    return `its lines begin with a time such as ${clipped(leadingTime(lines.find(leadingTime) ?? "") ?? "")}, which is neither a count since 1970 nor RFC 3339 with a zone. If it is UTC, add a Z`;
  return undefined;
}

/** Why a file with these first lines is not for this feed, with the way out. One stray line is only invalid. */
export function refusalOf(lines: readonly string[], venue: Venue, venues: readonly Venue[]): string | undefined {
  if (lines.length === 0) return undefined;
  const framed = lines.map(framesIn).filter((values) => values.length > 0);
  const refusals = (of: Venue): string[] =>
    framed.flatMap((values) => values.map((value) => of.refuses?.(asFrame(value))).find(Boolean) ?? []);
  const refused = refusals(venue);
  if (refused.length > 0 && refused.length >= Math.min(3, framed.length / 2)) return refused[0];

  const fitting = (of: Venue): number => framed.filter((values) => values.some((value) => isFrameOf(of, value))).length;
  const own = fitting(venue);
  if (2 * own > lines.length) return undefined;
  const fits = venues.map((other) => (other === venue || refusals(other).length > 0 ? 0 : fitting(other)));
  const best = Math.max(...fits);
  if (best <= 2 * own || 2 * best < framed.length) return formOf(lines);
  const { feed } = venues[fits.indexOf(best)];
  return `these are frames of ${feed}, not of ${venue.feed}: give --feed ${feed}, or move the file to that feed's folder`;
}
