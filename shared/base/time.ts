/** Market times are UTC microseconds since the epoch, which a double holds exactly until the year 2255. */
export const MILLISECOND = 1000;
export const SECOND = 1000 * MILLISECOND;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** From `start`, up to but not including `end`. */
export interface Window {
  start: number;
  end: number;
}

export const toMicros = (time: Date | string): number => new Date(time).getTime() * MILLISECOND;

export const toIso = (micros: number): string => new Date(Math.floor(micros / MILLISECOND)).toISOString();

export const toDate = (micros: number): string => toIso(micros).slice(0, 10);

export function isDate(text: string): boolean {
  const time = toMicros(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && toIso(time).startsWith(text);
}

export const dayWindow = (date: string): Window => ({ start: toMicros(date), end: toMicros(date) + DAY });
