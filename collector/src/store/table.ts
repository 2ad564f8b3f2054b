import type { Sql } from "./sql.ts";

/** The runs that are being removed, as subqueries of ids. `keys` are their traces and the links between those. */
export interface Doomed {
  traces: Sql;
  keys: Sql;
}

/** Rows that belong to one run, and go when it is deleted or too old. */
export interface RunRows {
  rowsOf(doomed: Doomed): Sql;
  /** The rows that stay when only the run's content expires. By default, none. */
  outlivesContent?: true | Sql;
}

/** Rows that runs share, and that go with the last of them: see unused.ts. The table needs a column `generation`. */
export interface SharedRows {
  key: string;
  /** Selects the keys that are in use, as `used`. */
  uses: Sql;
}

export interface BackedUp {
  /** The column by which it is paged. Only a number's value goes by its digits; the others go as hex. */
  key: string;
  isNumbered?: boolean;
  /** The trace whose deletion a restored row must respect. */
  owner?: string;
  where?: Sql;
  /** A column that is saved as 0, since its numbers mean nothing in another store. */
  zeroed?: string;
}

export interface Table {
  columns: Record<string, string>;
  indexes?: Record<string, string>;
  /** From the engine's name to the end of the sorting key. */
  engine: string;
  /** Rows that replace or add to each other must meet on one shard. */
  shardBy: string;
  settings?: string;
  /** What deletion and retention do to it. */
  removal: RunRows | SharedRows | "computed again" | "by its writer" | "holds nothing of a run";
  /** A table is left out when it can be rebuilt, or describes only this store. */
  backup: BackedUp | "left out";
  /** What a user is told when some of its rows are destroyed. Absent when nothing is lost for good by that. */
  ifLost?: string;
}

/** Arrays of one length a row, as ClickHouse stores a `Nested`. */
export const nested = (name: string, members: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(members).map(([member, type]) => [`${name}.${member}`, `Array(${type})`]));

/** As a statement lists them. */
export const columnList = (columns: readonly string[]): string => columns.map((name) => `\`${name}\``).join(", ");
