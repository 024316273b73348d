export const sumOf = (counts: Iterable<number>): number => [...counts].reduce((sum, n) => sum + n, 0);

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
