import { expect, test, vi } from "vitest";
import { FolderStore } from "../../shared/platform/local/files.js";
import { runInProcess } from "../support/cycle.js";
import { writeDataset } from "../support/dataset.js";
import { futuresTrades, recorded } from "../support/trades.js";

test("columns that are spoilt in staging are never promoted", async () => {
  const { write } = FolderStore.prototype;
  vi.spyOn(FolderStore.prototype, "write").mockImplementation(function (name, bytes, ifGeneration) {
    const stored = Buffer.from(bytes);
    // A letter of the instrument's name.
    if (name.endsWith("trades-0.columns")) stored[stored.indexOf("PF_") + 3] ^= 1;
    return write.call(this, name, stored, ifGeneration);
  });
  const { root } = writeDataset({ feed: "kraken-futures", minutes: 15, lines: recorded(futuresTrades(20)) });
  const { datasets } = await runInProcess(root, { config: { policy: { max_attempts: 1 } } });
  expect(datasets).toMatchObject([{ state: "quarantined", reason: expect.stringContaining("not as it was written") }]);
});
