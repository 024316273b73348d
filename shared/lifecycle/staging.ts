import { randomUUID } from "node:crypto";
import { isDate } from "../base/time.js";
import { STAGING } from "../model/objects.js";
import type { ObjectInfo } from "../model/store.js";

/** Where attempts stage their files. A name has a random token in it, so a file with such a name is known to be ours. */

export const stagingOf = (id: string): string => `${STAGING}/${id}`;

export const newToken = (): string => randomUUID().replaceAll("-", "").slice(0, 16);

export const isToken = (name: string): boolean => /^[0-9a-f]{16}$/.test(name);

export function isStaged({ name }: Pick<ObjectInfo, "name">): boolean {
  const [top, , , date = "", token = "", file = "", ...deeper] = name.split("/");
  const isOurs = /^([a-z]+-\d+\.(columns|staged)|parts\.json)$/.test(file);
  return top === STAGING && isDate(date) && isToken(token) && isOurs && deeper.length === 0;
}
