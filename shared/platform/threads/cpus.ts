import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

const CGROUP_LIMIT = "/sys/fs/cgroup/cpu.max";

/**
 * The processors that this process may keep busy. A container can see more than its share: Node 20 does not look at
 * the control group's quota, and Cloud Run's sandbox does not show one, so a deployment states it in TICKGATE_CPUS.
 */
export function usableCpus(stated = process.env.TICKGATE_CPUS, limitFile = CGROUP_LIMIT): number {
  const [quota, period] = existsSync(limitFile) ? readFileSync(limitFile, "utf8").split(" ").map(Number) : [];
  const limits = [availableParallelism(), Number(stated), quota / period];
  return Math.ceil(Math.min(...limits.filter((limit) => limit > 0)));
}
