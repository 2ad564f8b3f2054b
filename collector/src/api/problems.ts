import {
  problemContrastRoute,
  problemOnsetRoute,
  problemRoute,
  problemStateRoute,
  problemsRoute,
} from "@toolglass/core/api/problems";
import type { Collector } from "../collector.ts";
import { contrast } from "../problems/contrast.ts";
import { tellingRun } from "../problems/example.ts";
import { onset } from "../problems/onset.ts";
import { readProblems } from "../problems/read.ts";
import { type Scoped, scopeOf } from "../queries/scope.ts";
import { Refusal } from "../receive/refusal.ts";
import type { Router } from "./router.ts";

export function serveProblems(router: Router, collector: Collector): void {
  async function one(scope: Scoped, id: string) {
    const { problems, ...rest } = await readProblems(collector, {
      ...scope,
      filters: { ...scope.filters, problem: id },
    });
    const [problem] = problems;
    if (!problem) throw new Refusal("not_found", "No problem with that id matches the filters, up to the range's end");
    return { problem, ...rest };
  }

  router.serve(problemsRoute, async (input) => {
    const { problems, ...rest } = await readProblems(collector, scopeOf(input));
    const states = { open: 0, resolved: 0, muted: 0 };
    for (const { state } of problems) states[state]++;
    const wanted = problems.filter(({ state }) => state === (input.state ?? state));
    return { problems: wanted.slice(0, input.limit), states, ...rest };
  });

  router.serve(problemRoute, async (input) => {
    const scope = scopeOf(input);
    const found = await one(scope, input.id);
    return { ...found, example: await tellingRun(collector.db, scope, found.problem) };
  });

  router.serve(problemContrastRoute, (input) => contrast(collector, scopeOf(input), input.id));

  router.serve(problemOnsetRoute, async (input) => {
    const scope = scopeOf(input);
    const { problem, step } = await one(scope, input.id);
    return onset(collector.cube, scope, problem, step);
  });

  router.serve(problemStateRoute, async ({ id, state }) => {
    await collector.triage.set(id, state);
    return { state };
  });
}
