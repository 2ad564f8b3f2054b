import type { Rules } from "@toolglass/analysis/rules";
import type { RunRef } from "./run-ref.ts";
import type { TaskName } from "./tasks.ts";

// What an analysis thread is asked, and what it answers. `rows` are chunks as RowBinary.

/** Each workspace's rules. A thread is given them at its start. */
export interface WorkspaceRules {
  named: Map<string, Rules>;
  others: Rules;
}

export interface Job {
  name: TaskName;
  input: unknown;
}

export type Request =
  /** Small runs come whole, with their task. */
  | { step: "small"; job: Job; runs: readonly RunRef[]; rows: Uint8Array }
  /** A large run is opened, given the deliveries that the thread lacks, and closed with its task. */
  | { step: "open"; run: RunRef; stored: Map<string, number> }
  | { step: "add"; rows: Uint8Array }
  | { step: "close"; job: Job };

/** Whatever the thread remembers, it remembers under the workspace. */
export type Asked = Request & { workspace: string };

/** Answers a reply of `missing`. Values that are `withheld` were too many for one time. */
export interface Supply {
  step: "supply";
  values: [hash: string, value: Uint8Array][];
  withheld: string[];
}

export interface Done {
  output: unknown;
  /** How many of the runs, from the first, the task got to. */
  runs: number;
  /** The memory of small runs' rows, which nothing in the thread or the output refers to. */
  spent?: ArrayBuffer;
}

export type Reply = Done | { missing: string[] } | { error: string } | { restarted: true };
