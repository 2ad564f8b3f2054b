import type { Rules } from "@toolglass/analysis/rules";
import type { Chunk } from "../otlp/chunk.ts";
import type { Decoder } from "../otlp/decode.ts";
import { detailTask, expiredPagesTask, otlpTask, spanTask } from "../runs/view-tasks.ts";
import { settleTask } from "../settle/settle-task.ts";
import type { Progress } from "./progress.ts";

/** What every task works on: stored chunks, and the means to read them. */
export interface Material {
  chunks: Chunk[];
  decoder: Decoder;
  sharedBytes: ReadonlyMap<string, Uint8Array>;
  rules: Rules;
  progress: Progress;
}

export const TASKS = {
  settle: settleTask,
  detail: detailTask,
  span: spanTask,
  otlp: otlpTask,
  expiredPages: expiredPagesTask,
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
export type TaskOutput<Name extends TaskName> = ReturnType<(typeof TASKS)[Name]>;

export interface TaskRequest {
  name: TaskName;
  input: unknown;
  /** Chunks as RowBinary. A request without them gives the last one the shared values that it missed. */
  rows?: Uint8Array;
  shared?: [hash: string, value: Uint8Array][];
}

export type TaskReply = { output: unknown } | { missing: string[] } | { error: string };
