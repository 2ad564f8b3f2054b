import type { Change } from "@toolglass/core/api/schemas";
import type { Json } from "@toolglass/core/json";
import { CONSTRAINTS } from "../keywords.ts";
import type { Side } from "./normal.ts";

/** Two versions being compared, as the rules for each kind of keyword see them. */
export interface Comparison {
  before: Side;
  after: Side;
  /** A missing schema accepts everything. */
  compare(was: Json | undefined, now: Json | undefined, path: string): Change[];
  /** Throws once the comparison has cost too much. */
  spend(steps: number): void;
}

export const isBreaking = (changes: readonly Change[]): boolean => changes.some((change) => change.breaking);

const constrains = ({ keyword }: Change) =>
  CONSTRAINTS.has(keyword) || keyword === "field" || keyword === "alternative";

/** For places where accepting more can make the whole schema accept less, such as under `not`. */
export const allBreaking = (changes: Change[]): Change[] =>
  changes.map((change) => (constrains(change) ? { ...change, breaking: true } : change));
