import type { Filters } from "@toolglass/core/api/query";
import type { RunDetail } from "@toolglass/core/api/runs";
import { isOneOf, MODEL_FAILURES } from "@toolglass/core/outcomes";
import type { Material } from "../thread/material.ts";
import { detailOf } from "./detail.ts";

/** One reply, or one call's arguments, as text. */
export interface SampleText {
  kind: "tool" | "output";
  text: string | null;
  /** By the schema that the model was given. */
  passed: boolean;
}

/** What models sent in one run for the schema in the filters. */
export function samplesOf({ toolCalls, decisions }: RunDetail, filters: Filters): SampleText[] {
  const wanted = (kind: string, schemaId: string, version: string, model: string) =>
    Object.entries({ kind, schemaId, version, model }).every(
      ([name, value]) => (filters[name as keyof Filters] ?? value) === value,
    );
  const calls = toolCalls
    .filter((call) => call.version && wanted("tool", call.name, call.version, call.model))
    .map((call): SampleText => ({ kind: "tool", text: call.arguments, passed: call.violations.length === 0 }));
  const replies = decisions.flatMap(({ schemaId, version, attempts }) =>
    attempts
      .filter(({ outcome, model }) => !isOneOf(MODEL_FAILURES, outcome) && wanted("output", schemaId, version, model))
      .map(({ reply, violations }): SampleText => ({ kind: "output", text: reply, passed: violations.length === 0 })),
  );
  return [...calls, ...replies];
}

export function samplesTask(filters: Filters, { runs, rules }: Material): [traceId: string, SampleText[]][] {
  const found: [string, SampleText[]][] = [];
  for (const reading of runs) {
    const run = reading.analysed(rules);
    if (run) found.push([run.traceId, samplesOf(detailOf(run, reading), filters)]);
  }
  return found;
}
