import { describeCheck } from "../../shared/judge/checks/describe.js";
import { loadConfig } from "../../shared/judge/config/config.js";
import { checkNamed } from "../../shared/report/figures.js";
import { type CommonOptions, requireChecks } from "../options.js";
import { EXIT, print, table } from "../terminal.js";

export default async function checks(names: string[], options: CommonOptions): Promise<number> {
  const config = await loadConfig(options.config);
  const all = config.catalog.checks;
  requireChecks(
    names,
    all.map(({ name }) => name),
  );

  const { limits } = config.settings("");
  const described = all
    .filter(({ name }) => names.length === 0 || names.includes(name))
    .map((check) => describeCheck(check, limits[check.name]));
  print(options, { checks: described }, () =>
    described.flatMap(({ name, level, about, rule, remedy, limits }) =>
      table([
        [`${name} (${level})`, checkNamed(all, name)?.title].filter(Boolean).join(": "),
        `  ${about} ${rule}`,
        ...limits.map((limit) => [`    ${limit.name}`, limit.shown, limit.about]),
        `  Usual cause: ${remedy}`,
        "",
      ]),
    ),
  );
  return EXIT.ok;
}
