import zstd from "@foxglove/wasm-zstd";
import { viewOf } from "../../base/bytes.js";
import { scratchBytes } from "../scratch.js";
import { bloomOf, FILTERED_COLUMNS } from "./bloom.js";
import type { EncodedColumn } from "./encodings.js";

/** A page's body, compressed, and its size before that. */
export interface Page {
  bytes: Uint8Array;
  size: number;
}

/** A column as it is staged. */
export interface PagedColumn extends Pick<EncodedColumn, "encoding" | "nulls" | "range"> {
  data: Page;
  dictionary: (Page & { values: number }) | undefined;
  bloom: Uint32Array | undefined;
}

/** Below 0, zstd leaves out its entropy coding. That makes numbers a twentieth larger, but texts by a half. */
const [ZSTD_FOR_TEXTS, ZSTD_FOR_NUMBERS] = [1, -1];

/** Wait for this before the first `pagesOf`. */
export const compressorLoaded = zstd.isLoaded;

/** A page of version 1: the length of its levels, the levels, and the values. It lies in scratch memory. */
function dataPage({ levels, bytes }: EncodedColumn): Uint8Array {
  const page = scratchBytes(4 + levels.length + bytes.length);
  viewOf(page).setUint32(0, levels.length, true);
  page.set(levels, 4);
  page.set(bytes, 4 + levels.length);
  return page;
}

export function pagesOf(name: string, isText: boolean, column: EncodedColumn): PagedColumn {
  const { encoding, nulls, range, dictionary } = column;
  const effort = isText ? ZSTD_FOR_TEXTS : ZSTD_FOR_NUMBERS;
  const compressed = (body: Uint8Array): Page => ({ bytes: zstd.compress(body, effort), size: body.length });
  return {
    encoding,
    nulls,
    range,
    data: compressed(dataPage(column)),
    dictionary: dictionary && { ...compressed(dictionary.bytes), values: dictionary.size },
    bloom: dictionary && FILTERED_COLUMNS.includes(name) ? bloomOf(dictionary) : undefined,
  };
}
