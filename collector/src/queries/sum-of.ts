/** The total of a measure over rows of the cube. */
export const sumOf = <M extends string>(rows: readonly Record<M, number | null>[], measure: M): number =>
  rows.reduce((sum, row) => sum + (row[measure] ?? 0), 0);
