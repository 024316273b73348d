import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PRODUCT_VERSION } from "../../shared/base/version.js";
import { tickgate } from "../support/cli.js";

test("the product's version is the package's", () => {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect(PRODUCT_VERSION).toBe(version);
  expect(tickgate(["--version"]).stdout.trim()).toBe(version);
});
