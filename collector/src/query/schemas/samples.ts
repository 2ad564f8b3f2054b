import { parseArguments } from "@toolglass/analysis/payload";
import { type Json, parseJson } from "@toolglass/core/json";
import { isoRangeOf, type Scoped } from "../scope.ts";
import type { Store } from "./content.ts";

/** On average. It keeps a few huge runs from making a small request slow. */
const SPANS_PER_RUN = 500;

/** One reply, or one call's arguments. */
export interface Sample {
  traceId: string;
  /** `undefined` when it was not stored, was cut or is not JSON. */
  value: Json | undefined;
  /** By the schema that the model was given. */
  passed: boolean;
}

/** What models sent for the schema in the filters, in its latest runs. */
export async function readSamples({ runSearch, runs }: Store, { filters, ...range }: Scoped, limit: number) {
  const found = await runSearch.list({ ...filters, ...isoRangeOf(range), source: "attempts", limit });
  let spans = 0;
  const affordable = found.runs.filter(({ spanCount }) => {
    const fits = spans < limit * SPANS_PER_RUN;
    spans += spanCount;
    return fits;
  });

  const samples: Sample[] = [];
  const traceIds = affordable.map(({ traceId }) => traceId);
  for (const [traceId, texts] of await runs.samples(traceIds, filters)) {
    for (const { kind, text, passed } of texts) {
      const value = kind === "tool" ? parseArguments(text ?? undefined) : parseJson(text ?? "");
      samples.push({ traceId, value, passed });
    }
  }
  return { runs: affordable.length, samples };
}
