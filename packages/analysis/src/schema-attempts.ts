import type { SpanFact, Violation } from "@toolglass/core/facts";
import { asText } from "@toolglass/core/json";
import { type AttemptOutcome, isFailure, isOneOf, REPLY_FAILURES, type ToolOutcome } from "@toolglass/core/outcomes";
import { isDowngrade } from "./attempts.ts";
import { wentWell } from "./calls/retries.ts";
import { causeOf } from "./findings/cause.ts";
import { argumentsKey, comparable } from "./payload.ts";
import { type Decision, durationOf, type Run, type ToolCall } from "./run.ts";
import type { SchemaVersion } from "./schema-version.ts";
import { wasteOfCall, wasteOfReply } from "./waste.ts";

/** One try at satisfying a schema: a structured reply, or a tool call's arguments. */
interface Try {
  schema: SchemaVersion;
  span: SpanFact;
  time: number;
  durationMs: number | undefined;
  model: string;
  prompt: string;
  outcome: AttemptOutcome | ToolOutcome;
  /** What was sent, for telling a changed retry from an unchanged one. */
  sent: () => string | undefined;
  valid: boolean;
  /** It could not be held against its schema, so `valid` only says that nothing else was wrong. */
  unchecked: boolean;
  /** The reply or arguments were at fault, so that a retry after this counts against the schema. */
  invalid: boolean;
  succeeded: boolean;
  ranAnyway: boolean;
  downgraded: boolean;
  requestedMode: string;
  actualMode: string;
  reason: string;
  violations: readonly Violation[];
  undeclared: readonly Violation[];
  /** The waste that its schema answers for. `undefined` when it has no price. */
  wastedUsd: number | undefined;
}

/** A try in its place within a decision. For a tool, a decision is a call with its retries. */
export interface SchemaAttempt {
  attempt: Try;
  number: number;
  after: string;
  changed: "same" | "changed" | "";
  /** On the last attempt alone. */
  action: string;
  judged: boolean;
  retry: boolean;
  /** The decision's first retry that counts against the schema. */
  firstRetry: boolean;
  /** The decision's first valid reply after such a retry. */
  rescue: boolean;
  finalFailure: boolean;
  fallback: boolean;
}

function triesOfDecision({ schema, attempts }: Decision): Try[] {
  return attempts.map((attempt) => {
    const { span, call, outcome, reply } = attempt;
    return {
      schema,
      span,
      time: span.start,
      durationMs: durationOf(span),
      model: call?.model ?? "",
      prompt: call?.prompt ?? "",
      outcome,
      sent: () => (reply === undefined ? undefined : asText(reply)),
      valid: outcome === "ok",
      unchecked: attempt.unchecked !== undefined,
      invalid: isOneOf(REPLY_FAILURES, outcome),
      succeeded: outcome === "ok",
      ranAnyway: false,
      downgraded: isDowngrade(attempt),
      requestedMode: attempt.requestedMode ?? "",
      actualMode: attempt.actualMode ?? "",
      reason: isFailure(outcome) && attempt.violations.length === 0 ? causeOf(attempt.reason) : "",
      violations: attempt.violations,
      undeclared: attempt.undeclared,
      wastedUsd: isOneOf(REPLY_FAILURES, outcome) ? wasteOfReply(call) : 0,
    };
  });
}

function triesOfCall(first: ToolCall, firstSchema: SchemaVersion): Try[] {
  const tries: Try[] = [];
  for (let next: ToolCall | undefined = first; next; next = next.retriedBy) {
    const call = next;
    const invalid = call.outcome === "invalid_arguments";
    tries.push({
      schema: call.schema ?? firstSchema,
      span: call.span,
      time: call.time,
      durationMs: call.proposer && durationOf(call.proposer.span),
      model: call.turn?.model ?? "",
      prompt: call.turn?.prompt ?? "",
      outcome: call.outcome,
      sent: () => argumentsKey(call),
      valid: !invalid && call.outcome !== "unknown_tool",
      unchecked: call.unchecked !== undefined,
      invalid,
      succeeded: wentWell(call),
      ranAnyway: call.ranAnyway,
      downgraded: false,
      requestedMode: "",
      actualMode: "",
      reason: invalid && call.violations.length === 0 ? causeOf(call.reason) : "",
      violations: call.violations,
      undeclared: call.undeclared,
      wastedUsd: invalid ? wasteOfCall(call) : 0,
    });
  }
  return tries;
}

function changeBetween(before: Try | undefined, attempt: Try): SchemaAttempt["changed"] {
  const earlier = before?.sent();
  const later = earlier === undefined ? undefined : attempt.sent();
  if (later === undefined) return "";
  if (earlier !== later) return "changed";
  return comparable(later) === undefined ? "" : "same";
}

function place(tries: readonly Try[], action: string, placed: SchemaAttempt[]): void {
  let retried = false;
  let rescued = false;
  let judged = false;
  tries.forEach((attempt, index) => {
    const before = tries[index - 1];
    const retry = before?.invalid ?? false;
    const isLast = index === tries.length - 1;
    const canBeJudged = attempt.valid || (attempt.outcome !== "provider_error" && attempt.outcome !== "unknown");
    const rescue = (retried || retry) && attempt.valid && !rescued;
    placed.push({
      attempt,
      number: index + 1,
      after: before?.outcome ?? "",
      changed: changeBetween(before, attempt),
      action: isLast ? action : "",
      judged: canBeJudged && !judged,
      retry,
      firstRetry: retry && !retried,
      rescue,
      finalFailure: isLast && canBeJudged && !attempt.valid && !attempt.ranAnyway,
      fallback: attempt.model !== tries[0]?.model,
    });
    retried ||= retry;
    rescued ||= rescue;
    judged ||= canBeJudged;
  });
}

/** Every attempt that a schema version answers for: structured replies, and the calls of tools with a visible schema. */
export function schemaAttemptsOf({ decisions, toolCalls }: Run): SchemaAttempt[] {
  const placed: SchemaAttempt[] = [];
  for (const decision of decisions) place(triesOfDecision(decision), decision.action ?? "", placed);
  const chained = new Set<ToolCall | undefined>();
  for (const call of toolCalls) {
    if (chained.has(call.retryOf)) chained.add(call);
    if (!call.schema || chained.has(call)) continue;
    chained.add(call);
    place(triesOfCall(call, call.schema), "", placed);
  }
  return placed;
}
