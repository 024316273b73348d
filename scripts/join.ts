import { readFileSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "rolldown";

// Replaces the entry points that tsc wrote by a few bundled files. They start in half the time. They are made from
// the source, where an enum's member can be replaced by its value.

const entries = (...names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, `./${name}.ts`]));

/** The names between the braces of an import or an export, as pairs. */
const pairsIn = (list: string): string[][] => list.split(", ").map((pair) => pair.split(" as "));

/**
 * V8 treats a file's own constants as fixed, but looks one that is imported or exported up at each use, in the tightest
 * loop too. So what goes between two bundled files is a copy. No module here exports a variable that changes.
 */
const ownConstants: Plugin = {
  name: "own-constants",
  renderChunk: (code) =>
    code
      .replace(/^import \{ (.+) \} from ("\.[^"]+");$/gm, (_, list: string, file: string) => {
        const pairs = pairsIn(list).map(([given, own = given]) => [`${given} as ${own}$in`, `${own} = ${own}$in`]);
        return `import { ${pairs.map(([taken]) => taken)} } from ${file}; const ${pairs.map(([, copy]) => copy)};`;
      })
      .replace(/^export \{ (.+) \};$/m, (_, list: string) => {
        const pairs = pairsIn(list).map(([own, given = own], n) => [`$out${n} = ${own}`, `$out${n} as ${given}`]);
        return `const ${pairs.map(([copy]) => copy)}; export { ${pairs.map(([, given]) => given)} };`;
      }),
};

/** Packages stay where npm put them, but for zod, whose hundred files take as long to load as all of ours. The
 * bundler's own helpers, from @oxc-project, are not installed. */
const common: BuildOptions = { platform: "node", external: /^(?!zod$|@oxc-project|\w:)[@\w]/, plugins: [ownConstants] };
const ZOD_NOTICE = `/*! This file holds zod.\n\n${readFileSync("node_modules/zod/LICENSE", "utf8")}*/`;

const banner = ({ moduleIds }: { moduleIds: string[] }): string =>
  moduleIds.some((id) => /[/\\]zod[/\\]/.test(id)) ? ZOD_NOTICE : "";

await build([
  {
    ...common,
    input: entries("functions/index", "functions/job"),
    output: { dir: "dist", chunkFileNames: "bundled/of/functions/[name].js", banner },
  },
  {
    ...common,
    // Together, so that a user's module shares the command line's code.
    input: entries("cli/main", "cli/stage-thread", "shared/index"),
    output: {
      dir: "dist",
      chunkFileNames: "bundled/of/main/[name].js",
      banner,
    },
  },
  {
    ...common,
    input: entries("shared/platform/threads/thread"),
    output: {
      dir: "dist",
      chunkFileNames: "bundled/of/thread/[name].js",
      codeSplitting: { groups: [{ name: "decoder", test: /line-decoder|venues/ }] },
    },
  },
]);
