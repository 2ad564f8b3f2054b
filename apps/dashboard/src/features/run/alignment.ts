import { diffArrays } from "diff";
import type { Step } from "./steps.ts";

/** Aligning takes time in proportion to the length times the number of edits. */
const MAX_EDITS = 500;

/** From 0 to 1: the share of two lists of tools that they have in common, in order. */
export function likeness(a: string[], b: string[]): number {
  const shared = diffArrays(a, b).reduce((total, part) => total + (part.added || part.removed ? 0 : part.count), 0);
  return a.length + b.length === 0 ? 1 : (2 * shared) / (a.length + b.length);
}

export interface Pair {
  id: number;
  mine?: Step;
  theirs?: Step;
  differs: boolean;
}

const nameOf = (step: Step) =>
  step.kind === "call" ? `call ${step.call.name}` : `reply ${step.attempt?.decision.schemaId}`;

/** The calls, decisions and failures of two runs in rows, with like beside like. */
export function align(myRun: Step[], theirRun: Step[]): Pair[] {
  const [mine = [], theirs = []] = [myRun, theirRun].map((steps) =>
    steps.filter((step) => step.kind === "call" || step.attempt || step.failed),
  );
  const parts = diffArrays(mine.map(nameOf), theirs.map(nameOf), { maxEditLength: MAX_EDITS }) ?? [
    { count: Math.max(mine.length, theirs.length), added: false, removed: false },
  ];
  const [left, right] = [mine.values(), theirs.values()];
  return parts
    .flatMap(({ count, added, removed }) =>
      Array.from({ length: count }, () => ({
        mine: added ? undefined : left.next().value,
        theirs: removed ? undefined : right.next().value,
      })),
    )
    .map(({ mine, theirs }, id) => ({
      id,
      mine,
      theirs,
      differs: !mine || !theirs || nameOf(mine) !== nameOf(theirs) || mine.failed !== theirs.failed,
    }));
}
