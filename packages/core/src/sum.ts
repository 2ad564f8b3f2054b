/** `true` counts as one, and a missing value as nothing. */
export const sum = <T>(items: readonly T[], value: (item: T) => number | boolean | null | undefined): number =>
  items.reduce((total, item) => total + Number(value(item) ?? 0), 0);
