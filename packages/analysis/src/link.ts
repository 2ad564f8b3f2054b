import { hash } from "node:crypto";
import type { Proposal, SpanFact } from "@toolglass/core/facts";
import { modelCallsOf } from "./model-calls.ts";
import { argumentsKey, parseArguments } from "./payload.ts";
import { DEFAULT_RULES } from "./rules.ts";
import { treeOf } from "./tree.ts";

/** Whether a trace is one model call and nothing above it, as when an app instruments only its model client. */
export function isLoneModelCall(spans: readonly SpanFact[]): boolean {
  const roots = spans.filter((span) => span.parentId === "");
  return roots.length === 1 && roots[0]?.fact.kind === "model" && !spans.some((span) => span.fact.kind === "tool");
}

/**
 * What the lone model calls of one agent loop have in common: the service, the last user message and the first tool
 * call after it. It has the form of a trace id. `undefined` when the trace is a run by itself.
 */
export function linkOf(spans: readonly SpanFact[]): string | undefined {
  if (!isLoneModelCall(spans)) return undefined;
  const call = modelCallsOf(treeOf(spans), DEFAULT_RULES).at(-1);
  if (!call?.fact.input) return undefined;
  const { input, reply } = call.fact;
  const asked = input.findLastIndex(
    ({ role, text, hasMedia, results }) => role === "user" && (text || hasMedia) && !results?.length,
  );
  if (asked < 0) return undefined;
  const first = [...input.slice(asked + 1), reply].find((message) => message?.proposals?.length)?.proposals?.[0];
  if (!first) return undefined;
  return hash(
    "sha256",
    JSON.stringify([call.span.origin.service, input[asked]?.text, first.id, first.name, argumentsOf(first)]),
  ).slice(0, 32);
}

// A provider's own id is unique, and the arguments beside it are often rewritten in the history. Ids that a model or
// an app counts up repeat from run to run, so there the arguments must agree too.
function argumentsOf({ id, arguments: sent }: Proposal): string | undefined {
  return id && id.length >= 12 ? undefined : argumentsKey({ arguments: sent, value: parseArguments(sent) });
}
