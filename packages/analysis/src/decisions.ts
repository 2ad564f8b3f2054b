import type { DecisionFact, OutputContract, SpanFact } from "@toolglass/core/facts";
import { isFailure, judgeAttempt, type Request } from "./attempts.ts";
import { CLOCK_SLACK_MS } from "./calls/join.ts";
import type { Attempt, Decision, Execution, ModelCall } from "./run.ts";
import { outputVersionOf } from "./schema-version.ts";
import { showsDifferentTask } from "./task.ts";
import { filledIn, isDecision } from "./tree.ts";
import { replyFailureOf } from "./wording.ts";

/** How many failed decisions an attempt is compared with, when a batch runs side by side. */
const CANDIDATES = 256;

function forcedToolOf({ fact, ancestry }: ModelCall): string | undefined {
  const { toolChoice, tools, reply } = fact;
  if (typeof toolChoice === "object") return toolChoice.name;
  if (toolChoice === "required" && tools?.definitions.size === 1) return tools.definitions.keys().next().value;
  const mode = fact.output?.actualMode ?? ancestry.decision?.fact.output.actualMode;
  return mode === "tool" ? reply?.proposals?.[0]?.name : undefined;
}

/** The request for structured output that a model call made, if it made one. */
function requestOf(call: ModelCall, hasSpan: (tool: string) => boolean, asksAgain: boolean): Request | undefined {
  const { fact, ancestry, span, error } = call;
  const declared = ancestry.decision?.fact.output;
  if (fact.embedding || !(fact.output || declared || fact.toolChoice || error || asksAgain)) return undefined;
  const forced = forcedToolOf(call);
  const tool = forced !== undefined && hasSpan(forced) ? undefined : forced;
  let sent: OutputContract | undefined = fact.output;
  if (tool !== undefined) {
    sent = filledIn(sent ?? {}, { name: tool, schema: fact.tools?.definitions.get(tool)?.schema, actualMode: "tool" });
  } else if (fact.reply?.proposals?.length || fact.finish === "tool_calls") {
    return undefined; // An agent with an output schema calls its tools first.
  }
  if (!sent && !declared && !asksAgain && !(error && replyFailureOf(error))) return undefined;
  // The app's own schema goes before the one on the wire, which client libraries weaken.
  const contract = filledIn({ ...declared }, sent);
  // Attempts may step down one by one, so a model span that names both modes knows better than its decision.
  if (sent?.requestedMode) contract.actualMode = sent.actualMode ?? contract.actualMode;
  return { call, span, tool, contract };
}

export function requestsOf(modelCalls: readonly ModelCall[], executions: readonly Execution[]): Request[] {
  const requests: Request[] = [];
  let executed: Set<string> | undefined;
  const hasSpan = (tool: string) => {
    executed ??= new Set(executions.map(({ fact }) => fact.name));
    return executed.has(tool);
  };
  // Where only a validation error shows that structured output was asked for, a retry that works shows nothing.
  let rejected: ModelCall | undefined;
  for (const call of modelCalls) {
    const request = requestOf(call, hasSpan, rejected !== undefined && !showsDifferentTask(rejected, call));
    if (request) requests.push(request);
    const isInferred = request && !request.tool && !call.fact.output && !call.ancestry.decision;
    rejected = isInferred && call.error ? call : undefined;
  }
  return requests;
}

function retried(failed: Decision[], { call, span }: Attempt): Decision | undefined {
  const index = failed.findLastIndex(({ attempts }) => {
    const [first, last] = [attempts[0]?.call, attempts.at(-1)];
    const followed = last !== undefined && span.start >= last.span.end - CLOCK_SLACK_MS;
    return followed && !(first && call && showsDifferentTask(first, call));
  });
  return index < 0 ? undefined : failed.splice(index, 1)[0];
}

/** Judges every attempt, and groups them: under their decision span, else with the failure that they retry. */
export function decisionsOf(spans: readonly SpanFact[], requests: readonly Request[]): Decision[] {
  const decisionSpans = spans.filter(isDecision);
  if (requests.length === 0 && decisionSpans.length === 0) return [];
  const lastBelow = new Map<SpanFact | undefined, Request>();
  for (const request of requests) {
    lastBelow.set(request.call?.ancestry.decision, request).set(request.call?.ancestry.failed, request);
  }
  const withAttempts = new Set(requests.map(({ call }) => call?.ancestry.decision));
  const childless = decisionSpans
    .filter((span) => !withAttempts.has(span))
    .map((span): Request => ({ call: undefined, span, contract: span.fact.output, tool: undefined }));

  const decisions: Decision[] = [];
  const bySpan = new Map<SpanFact<DecisionFact>, Decision>();
  const failedBySchema = new Map<string, Decision[]>();
  for (const request of [...requests, ...childless].sort((a, b) => a.span.start - b.span.start)) {
    const { call } = request;
    const span = isDecision(request.span) ? request.span : call?.ancestry.decision;
    const speaksOfIt = (above: SpanFact | undefined) => !call || lastBelow.get(above) === request;
    const attempt = judgeAttempt(request, {
      decision: speaksOfIt(span) ? span : undefined,
      error: speaksOfIt(call?.ancestry.failed) ? call?.ancestry.failed?.error : undefined,
    });
    if (call) call.attempt = attempt;

    const schema = outputVersionOf(request.contract);
    const schemaKey = `${schema.id}\n${schema.version}`;
    const failed = failedBySchema.get(schemaKey) ?? [];
    let decision = span ? bySpan.get(span) : retried(failed, attempt);
    if (!decision) {
      decision = { schema, span, attempts: [], outcome: attempt.outcome, action: span?.fact.action };
      decisions.push(decision);
    }
    if (call) call.retry = decision.attempts.length > 0;
    decision.attempts.push(attempt);
    decision.outcome = attempt.outcome;
    if (span) bySpan.set(span, decision);
    else if (isFailure(attempt.outcome)) failedBySchema.set(schemaKey, [...failed.slice(-CANDIDATES), decision]);
  }
  return decisions;
}
