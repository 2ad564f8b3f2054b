import type { Rules } from "@toolglass/analysis/rules";
import type { Progress } from "./progress.ts";
import type { RunReading } from "./run-reading.ts";

/** What every task works on. */
export interface Material {
  /** They are read a few at a time. They may end before all that were asked for, when the time is up. */
  runs: Iterable<RunReading>;
  /** Part of the key of anything that a task keeps. */
  workspace: string;
  rules: Rules;
  progress: Progress;
}
