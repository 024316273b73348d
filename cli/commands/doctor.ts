import { randomUUID } from "node:crypto";
import { messageOf, UsageError } from "../../shared/base/errors.js";
import { MESSAGE_VERSION, STAGES } from "../../shared/lifecycle/messages.js";
import type { ProbeAnswer } from "../../shared/lifecycle/probe.js";
import { probeAnswer, probeName } from "../../shared/lifecycle/probe.js";
import { findStored } from "../../shared/model/objects.js";
import type { Deployment } from "../../shared/platform/gcp/deployment.js";
import { inventoryId } from "../../shared/platform/local/inventory.js";
import { onDeployment } from "../deployed.js";
import type { WorkspaceOptions } from "../options.js";
import { isDeployed } from "../options.js";
import { EXIT, print, table } from "../terminal.js";
import { waitFor } from "../wait.js";

type Options = WorkspaceOptions & { bundle?: string; wait: number };

interface Problem {
  what: string;
  cure: string;
}

const FUNCTIONS = ["discover", ...STAGES] as const;
const USUAL_BUNDLE = "build/bundle";
const APPLY = 'run "terraform apply"';

function expectedBundle({ bundle }: Options): string | undefined {
  const id = inventoryId(bundle ?? USUAL_BUNDLE);
  if (bundle !== undefined && !id) throw new UsageError(`there is no bundle in ${bundle}: "npm run bundle" writes one`);
  return id;
}

function problemsIn(answer: ProbeAnswer, expected: string | undefined, options: Options): Problem[] {
  const { bundle, applied_bundle, grants } = answer;
  const problems = grants
    .filter(({ error }) => error !== null)
    .map(({ needs, role, error }) => ({
      what: `it cannot ${needs}: ${error}`,
      cure: `${APPLY}, which grants ${role}. A new grant can take 7 minutes`,
    }));
  if (applied_bundle !== null && bundle !== applied_bundle) {
    problems.push({
      what: "it does not run the bundle that Terraform applied",
      cure: `read its build's log, and ${APPLY}`,
    });
  } else if (expected !== undefined && bundle !== expected) {
    const what = `it runs another bundle (of tickgate ${answer.product_version}) than the one in ${options.bundle ?? USUAL_BUNDLE}`;
    problems.push({ what, cure: APPLY });
  }
  return problems;
}

async function examine(deployment: Deployment, name: (typeof FUNCTIONS)[number], options: Options): Promise<Problem[]> {
  const expected = expectedBundle(options);
  const { work } = deployment.platform();
  const probe = randomUUID();
  try {
    await deployment.bus.send(name, { version: MESSAGE_VERSION, probe });
    const until = performance.now() + options.wait * 1000;
    const answer = await waitFor(
      async () =>
        (await findStored(work, probeName(probe, name), probeAnswer)) ?? (performance.now() > until && "none"),
      `${name} to answer`,
    );
    if (answer !== "none") return problemsIn(answer, expected, options);
  } catch (error) {
    const cure = "check --project and --deployment, and that you are among the module's operators";
    return [{ what: `it cannot be asked: ${messageOf(error)}`, cure }];
  }
  const logs = `gcloud logging read 'resource.labels.service_name="${deployment.settings.name}-${name}"' --limit 20`;
  const causes =
    "a 403 or a probe that could not be written needs terraform apply, a 429 means that it is busy, and a failed start names its cause";
  return [{ what: `it did not answer in ${options.wait} s`, cure: `${logs}. There, ${causes}` }];
}

export default async function doctor(options: Options): Promise<number> {
  if (!isDeployed(options)) throw new UsageError("doctor tries a deployment: give --project");
  const found = await onDeployment(options, (deployment) =>
    Promise.all(
      FUNCTIONS.map(async (name) => ({ function: name, problems: await examine(deployment, name, options) })),
    ),
  );
  const ok = found.every(({ problems }) => problems.length === 0);
  print(options, { ok, functions: found }, () =>
    table(
      found.flatMap(({ function: name, problems }) =>
        problems.length === 0
          ? [[name, "pass", "it answers, and has each grant that it needs"]]
          : problems.flatMap(({ what, cure }) => [[name, "fail", what], `    cure: ${cure}`]),
      ),
    ),
  );
  return ok ? EXIT.ok : EXIT.error;
}
