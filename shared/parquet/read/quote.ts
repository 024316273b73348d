import type { ObjectInfo, ObjectReader } from "../../model/store.js";
import { readFooter } from "./footer.js";
import { readRowGroup } from "./row-group.js";
import { RowTexts } from "./row-text.js";
import { UnreadableParquet } from "./unreadable.js";

const ROWS_AT_ONCE = 2 ** 15;

/** Each of these 1-based rows, in rising order, as JSON. It ends early where the file has no more to give. */
export async function* quoteRows(
  store: ObjectReader,
  object: ObjectInfo,
  rows: readonly number[],
): AsyncGenerator<string> {
  try {
    const { metadata } = await readFooter(store, object);
    let [next, first] = [0, 1];
    for (const group of metadata.row_groups) {
      const end = first + Number(group.num_rows);
      const bytes = rows[next] < end ? await readRowGroup(store, object, metadata, group) : undefined;
      while (bytes && rows[next] < end) {
        const from = rows[next];
        const range = { bytes, offset: from - first, rows: Math.min(ROWS_AT_ONCE, end - from) };
        for (const texts = new RowTexts(range); rows[next] < from + range.rows; next++)
          yield texts.text(rows[next] - from);
      }
      first = end;
    }
  } catch (error) {
    if (!(error instanceof UnreadableParquet)) throw error;
  }
}
