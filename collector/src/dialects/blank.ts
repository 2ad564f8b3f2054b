import type { ModelFact, OtherFact, ToolFact, Usage } from "@toolglass/core/facts";

// Every fact starts with all its fields, so that code downstream sees one object shape.

export const newModel = (provider: string | undefined, model: string | undefined): ModelFact => ({
  kind: "model",
  provider,
  model,
  embedding: undefined,
  usage: undefined,
  finish: undefined,
  tools: undefined,
  toolChoice: undefined,
  system: undefined,
  input: undefined,
  reply: undefined,
  output: undefined,
  violations: undefined,
  verdict: undefined,
  task: undefined,
  firstChunkMs: undefined,
});

export const newTool = (name: string, callId: string | undefined): ToolFact => ({
  kind: "tool",
  name,
  callId,
  arguments: undefined,
  result: undefined,
  definition: undefined,
  handedOff: undefined,
  sideEffect: undefined,
  replayed: undefined,
  violations: undefined,
  verdict: undefined,
});

export const OTHER: OtherFact = Object.freeze({ kind: "other", lends: undefined });

const count = (value: unknown) => (typeof value === "number" && value >= 0 ? Math.round(value) : undefined);

export function newUsage(
  input: unknown,
  output: unknown,
  cacheRead?: unknown,
  cacheWrite?: unknown,
): Usage | undefined {
  const usage = {
    input: count(input),
    cacheRead: count(cacheRead),
    cacheWrite: count(cacheWrite),
    output: count(output),
  };
  return (usage.input ?? usage.output ?? usage.cacheRead ?? usage.cacheWrite) === undefined ? undefined : usage;
}
