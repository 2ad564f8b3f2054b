import { resultsTask } from "../results/task.ts";
import { replayCasesTask } from "../views/replay-cases.ts";
import { samplesTask } from "../views/samples.ts";
import { specimensTask } from "../views/specimens.ts";
import { detailTask, expiredPagesTask, nextTask, partTask, spanTask, transcriptTask } from "../views/tasks.ts";

export const TASKS = {
  results: resultsTask,
  detail: detailTask,
  part: partTask,
  next: nextTask,
  span: spanTask,
  transcript: transcriptTask,
  samples: samplesTask,
  specimens: specimensTask,
  replayCases: replayCasesTask,
  expiredPages: expiredPagesTask,
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
export type TaskOutput<Name extends TaskName> = ReturnType<(typeof TASKS)[Name]>;
