import { BATCH_TABLES } from "../model/batch.js";
import type { ColumnKind } from "../model/columns/rows.js";
import { Read } from "../model/fields.js";
import { MARKET_TABLES } from "../model/tables.js";
import type { Message, Venue } from "../model/venue.js";

/** What is wrong with a venue's declaration. Each of these would otherwise lose data, or throw, in the middle of a day. */

const WHOLE = [Read.Integer, Read.Counter, Read.Word];

/** The sources that can fill each kind of column. */
const READS: Record<string, readonly Read[]> = {
  decimal: [Read.Decimal],
  double: [Read.Double, Read.Decimal, Read.Integer],
  integer: WHOLE,
  index: WHOLE,
  time: [Read.Integer, Read.IsoTime],
  name: [Read.Name],
  text: [Read.Text, Read.Json],
  flag: [Read.Word],
  words: [Read.Word],
  levels: [Read.Levels],
};

const PLACING = { shard: "index", sid: "integer", exchange_seq: "integer", first_seq: "integer" };
const SIDES = { bids: "levels", asks: "levels" };

/** The fields that every row of a message must get a value for. */
function neededBy({ kind, table, fields }: Message): string[] {
  if (kind !== "data") return [];
  if (table === "trades") return ["instrument", "price", "size"];
  if (table !== "book") return ["instrument"];
  return [
    "instrument",
    "is_snapshot",
    ...("bids" in fields || "asks" in fields ? [] : ["action", "side", "price", "size"]),
  ];
}

function faultInMessage(message: Message): string | undefined {
  const { kind, table, fields, needsOneOf = [], sequence } = message;
  if (kind === "data" && !MARKET_TABLES.some((known) => known === table))
    return `its table is not one of ${MARKET_TABLES.join(", ")}`;
  const columns: Record<string, ColumnKind | string> = {
    ...PLACING,
    ...(table === "book" && SIDES),
    ...(table && BATCH_TABLES[table]),
  };
  for (const [name, field] of Object.entries(fields)) {
    if (!Object.hasOwn(columns, name)) return `${name} is not a field of ${table ?? "a control message"}`;
    if (!Array.isArray(field?.sources)) return `${name} must be required, optional, withDefault or constant`;
    const holds = typeof columns[name] === "string" ? columns[name] : "words";
    const misfit = field.sources.find(({ read }) => !READS[holds].includes(read));
    if (misfit) return `${name} is a column of the kind "${holds}", which the source at "${misfit.path}" cannot fill`;
  }
  if ("bids" in fields !== "asks" in fields) return "it must declare both bids and asks. Either may be optional";
  const lacking = neededBy(message).find((name) => !fields[name]?.required && fields[name]?.fallback === undefined);
  if (lacking) return `${lacking} must be declared, as required or with a default`;
  if (sequence && !fields.exchange_seq) return "it has a sequence, and no exchange_seq";
  const stranger = needsOneOf.find((name) => !fields[name]);
  return stranger && `needsOneOf names ${stranger}, which is not among its fields`;
}

export function faultInVenue({ feed, messages, bareLines = {}, recorder = [] }: Venue): string | undefined {
  const types = messages.map(({ type }) => type);
  for (const [index, message] of messages.entries()) {
    const fault = types.indexOf(message.type) < index ? "it is declared twice" : faultInMessage(message);
    if (fault) return `the message "${message.type}" of the venue ${feed}: ${fault}`;
  }
  const unknown = [...Object.values(bareLines), ...recorder.map(({ type }) => type)].find(
    (type) => !types.includes(type),
  );
  return unknown && `the venue ${feed} names the message "${unknown}", and does not declare it`;
}
