import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, UsageError } from "../../base/errors.js";
import { type Catalog, type Extension, extend } from "../catalog.js";

/** Adds the checks, venues and recorders that the config's modules export. Their paths are from `folder`. */
export async function withModules(catalog: Catalog, paths: readonly string[], folder: string): Promise<Catalog> {
  let extended = catalog;
  for (const path of paths) {
    const module = pathToFileURL(resolve(folder, path)).href;
    const { checks, venues, recorders }: Extension = await import(module).catch((error: unknown) => {
      throw new UsageError(`cannot load the module ${path}: ${messageOf(error)}`);
    });
    if (!checks && !venues && !recorders)
      throw new UsageError(`the module ${path} exports neither "checks" nor "venues" nor "recorders"`);
    const known = extended;
    extended = extend(extended, { checks, venues, recorders }, `the module ${path}`);
    extended.venues = extended.venues.map((venue) => (known.venues.includes(venue) ? venue : { ...venue, module }));
    extended.recorders = extended.recorders.map((one) => (known.recorders.includes(one) ? one : { ...one, module }));
  }
  return extended;
}
