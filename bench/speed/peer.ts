import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { openDuckDb, quoted } from "../duckdb.js";
import { PEER_FEEDS, type PeerFeed, type RacedFeed } from "./peer-feeds.js";

// The peer: the gate's job as tuned DuckDB SQL. It parses once, and only the keys that it needs. It keeps no evidence,
// holds no number to be exact, replays no book, and only counts the rows of what it wrote.
// Usage: node peer.js <feed> <dataset folder> [<output folder>]

const [feed, folder, out] = process.argv.slice(2);
const { keys, tables }: PeerFeed = PEER_FEEDS[feed as RacedFeed];
const query = await openDuckDb();
const show = async (sql: string): Promise<void> => console.log(JSON.stringify((await query(sql))[0]));

const columns = Object.entries({ ...keys, _nats_seq: "bigint", _received_at: "bigint" }).map(
  ([key, type]) => `${quoted(key)}: ${quoted(type)}`,
);
await query("set preserve_insertion_order = false");
await query(`create table lines as
  select * exclude (_nats_seq, _received_at), _nats_seq n, make_timestamp(_received_at) received
  from read_ndjson(${quoted(join(folder, "*.jsonl.gz"))}, columns = {${columns}}, ignore_errors = true)`);
for (const [name, selections] of Object.entries(tables)) {
  await query(`create view ${name} as ${selections.map((rest) => `select n, received, ${rest}`).join(" union all ")}`);
}

await show("select count(*) total, count(distinct n) numbered, max(n) - min(n) + 1 expected from lines");
for (const name of Object.keys(tables)) {
  const own = name === "trades" ? "price <= 0 or size <= 0" : "bid > ask";
  await show(`select count(*) total, count(instrument) named, count(ts) timed, count(*) filter (${own}) wrong,
    count(distinct epoch_us(ts) // 900000000) slots, count(*) filter (abs(epoch_us(received) - epoch_us(ts)) > 6e7) skewed
    from ${name}`);
  await show(
    `select count(*) total, min(ts) earliest, max(ts) latest from ${name} group by instrument order by 1 desc limit 1`,
  );
  await show(`select count(*) filter (ts < before) backwards
    from (select ts, lag(ts) over (partition by instrument order by n) as before from ${name})`);
}
if (tables.trades?.[0].includes(" id,")) {
  await show("select count(id) - count(distinct id) repeated from trades");
  await show(`select count(*) filter (seq > before + 1) gaps
    from (select seq, lag(seq) over (partition by scope order by n, seq) as before from trades)`);
}
await show(`select count(*) filter (t.price < bid or t.price > ask) outside from trades t
  asof join (from ${feed === "polymarket" ? "book" : "quotes"} where bid is not null) q on t.instrument = q.instrument and t.n > q.n`);

for (const name of out ? Object.keys(tables) : []) {
  mkdirSync(out, { recursive: true });
  const file = quoted(join(out, `${name}.parquet`));
  const widened = (await query(`describe ${name}`)).map(({ column_name: column, column_type: type }) =>
    String(type).startsWith("DECIMAL") ? `"${column}"::decimal(28,12) "${column}"` : `"${column}"`,
  );
  await query(`copy (select ${widened} from ${name}) to ${file} (compression zstd)`);
  await show(`select count(*) written from ${file}`);
}
