import type { ModelCall } from "./run.ts";

/** The priced part, or `undefined` when no call was priced. */
export function totalCost(modelCalls: readonly ModelCall[]): number | undefined {
  let cost: number | undefined;
  for (const { costUsd } of modelCalls) if (costUsd !== undefined) cost = (cost ?? 0) + costUsd;
  return cost;
}

/** In order of first use. */
export function modelsOf(modelCalls: readonly ModelCall[]): string[] {
  const models = new Set<string>();
  let last = "";
  for (const { model } of modelCalls) {
    if (model && model !== last) models.add(model);
    last = model;
  }
  return [...models];
}
