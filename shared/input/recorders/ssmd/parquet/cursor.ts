import { ReadAhead } from "../../../../base/read-ahead.js";
import { Read } from "../../../../model/fields.js";
import type { Footer } from "../../../../parquet/read/footer.js";
import { readRowGroup } from "../../../../parquet/read/row-group.js";
import { UnreadableParquet } from "../../../../parquet/read/unreadable.js";
import type { DataFile, SourceRequest } from "../../../source.js";
import { decodeParquetTask } from "../../../tasks.js";
import type { RunRequest, RunResult } from "./decode-run.js";
import type { RecorderTable } from "./identify.js";
import { RowRun, runOutputs } from "./open-run.js";

/** A run is the unit of memory and of parallel work. The recorder's row groups are two runs, or more for books. */
const RUN_ROWS = 2 ** 16;
const LONG_DAY_ROWS = 2 ** 23;
const RUN_BOOKS = 2 ** 13;
const RUN_BYTES = 2 ** 23;
/** Each thread that decodes a run needs its own copy of the row group, so only one takes a group larger than this. */
const SHARED_GROUP_BYTES = 2 ** 25;

interface Decoding {
  file: number;
  request: RunRequest;
  result(): Promise<RunResult>;
}

/** The ledger of a long day takes more memory, so its runs are smaller, at some cost in decoding pages again. */
function mostRows({ files }: SourceRequest): number {
  const rows = files.reduce((sum, { table }) => sum + (table?.footer.rows ?? 0), 0);
  return rows > LONG_DAY_ROWS ? RUN_ROWS / 2 : RUN_ROWS;
}

function rowsPerRun({ schema }: RecorderTable, group: Footer["metadata"]["row_groups"][number], most: number): number {
  const hasBooks = Object.values(schema.columns).some(({ source }) => source.read === Read.Levels);
  const rows = Number(group.num_rows);
  const runs = Math.max(rows / (hasBooks ? RUN_BOOKS : most), Number(group.total_byte_size) / RUN_BYTES || 0);
  return Math.ceil(rows / Math.ceil(runs));
}

/** Begins to decode a run on a worker thread, or leaves one of a large group to this thread until it is wanted. */
function begin(request: RunRequest, { venue, workers }: SourceRequest): Decoding["result"] {
  if (request.bytes.length > SHARED_GROUP_BYTES)
    return async () => (await import("./decode-run.js")).decodeRun(venue, request).result;
  const bytes = new Uint8Array(request.bytes);
  const result = workers.run(decodeParquetTask, { ...request, bytes }, [bytes.buffer]);
  // It is awaited in its turn, unless the reader has already stopped for another error.
  result.catch(() => {});
  return () => result;
}

async function* decodeFile(index: number, source: SourceRequest, most: number): AsyncGenerator<Decoding> {
  const { store, venue, onRead } = source;
  const file = source.files[index];
  const table = file.table as RecorderTable;
  const { metadata, columns, version } = table.footer;
  const common = { feed: venue.feed, schema: table.schema.name, columns, version, sampleLimit: source.sampleLimit };
  let unread = file.object.size;
  let firstRow = 0;
  for (const group of metadata.row_groups.filter(({ num_rows }) => num_rows > 0)) {
    const bytes = await readRowGroup(store, file.object, metadata, group);
    onRead(Math.min(unread, bytes.length));
    unread -= Math.min(unread, bytes.length);
    const [total, step] = [Number(group.num_rows), rowsPerRun(table, group, most)];
    for (let offset = 0; offset < total; offset += step) {
      if (file.damage) return;
      const request = {
        ...common,
        bytes,
        offset,
        rows: Math.min(step, total - offset),
        firstRow,
        endsGroup: offset + step >= total,
        output: runOutputs.take().buffer as SharedArrayBuffer,
      };
      firstRow += request.rows;
      yield { file: index, request, result: begin(request, source) };
    }
  }
  onRead(unread);
}

/** A fault in the footer is handed on in its turn, so that the same rows are read however far ahead decoding is. */
async function* decodeFiles(indexes: readonly number[], source: SourceRequest) {
  const most = mostRows(source);
  for (const file of indexes) {
    try {
      yield* decodeFile(file, source, most);
    } catch (error) {
      if (!(error instanceof UnreadableParquet)) throw error;
      yield { file, request: undefined, result: () => ({ damage: error.message }) };
    }
  }
}

/** The next row of one message type's files. Parts are decoded ahead of it. */
export class Cursor {
  /** Undefined after the last row. */
  run: RowRun | undefined;
  row = 0;
  private readonly ahead;
  private readonly runs;

  constructor(
    indexes: readonly number[],
    private readonly source: SourceRequest,
  ) {
    this.ahead = new ReadAhead(decodeFiles(indexes, source), Math.min(4, Math.max(2, source.workers.threads)));
    this.runs = this.ahead[Symbol.asyncIterator]();
  }

  /** Moves to the first row of the next run. A file is read up to the run in which it is damaged. */
  async nextRun(): Promise<void> {
    this.run = undefined;
    this.row = 0;
    for (let next = await this.runs.next(); !next.done; next = await this.runs.next()) {
      const { file: index, request } = next.value;
      const file: DataFile = this.source.files[index];
      const result = await next.value.result();
      if ("damage" in result) file.damage ??= result.damage;
      if ("damage" in result || file.damage || !request) continue;
      file.lines += request.rows;
      file.records = file.lines;
      this.run = new RowRun(result, request, index);
      return;
    }
  }

  stop(): Promise<void> {
    return this.ahead.stop();
  }
}
