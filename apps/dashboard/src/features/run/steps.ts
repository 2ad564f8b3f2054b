import type { RunDetail } from "@toolglass/core/api/runs";
import { groupBy } from "@toolglass/core/group-by";
import { isOneOf, TOOL_FAILURES } from "@toolglass/core/outcomes";

export type Call = RunDetail["toolCalls"][number];
export type Turn = RunDetail["turns"][number];
export type Decision = RunDetail["decisions"][number];
export type Finding = RunDetail["findings"][number];

interface StepBase {
  key: string;
  /** The span that shows it in the waterfall. */
  spanId: string | null;
  failed: boolean;
  findings: Finding[];
}
export interface CallStep extends StepBase {
  kind: "call";
  call: Call;
  index: number;
  /** Index of the call that retries this one. */
  retriedBy: number | undefined;
}
export interface TurnStep extends StepBase {
  kind: "turn";
  turn: Turn;
  /** When the model call was an attempt at structured output. */
  attempt: { decision: Decision; position: number } | undefined;
}
export type Step = CallStep | TurnStep;

/** What the URL says to open on. */
export interface Focus {
  call?: number | null;
  span?: string | null;
  /** A tool's name or a schema's id. */
  tool?: string | null;
}

export const callFailed = (call: Call): boolean => isOneOf(TOOL_FAILURES, call.outcome);

/** The run as a conversation: each model call, then the tool calls that it proposed. */
export function stepsOf(run: RunDetail): Step[] {
  const findings = groupBy(run.findings, (finding) => finding.call ?? finding.spanId);
  const retries = new Map(run.toolCalls.map((call, index) => [call.retryOf, index]));
  const attempts = new Map(
    run.decisions.flatMap((decision) =>
      decision.attempts.map(({ spanId }, position) => [spanId, { decision, position }] as const),
    ),
  );
  const turnIds = new Set<string | null>(run.turns.map((turn) => turn.spanId));
  const calls = groupBy(
    run.toolCalls.map(
      (call, index): CallStep => ({
        kind: "call",
        key: `call-${index}`,
        spanId: call.spanId ?? call.proposedBy,
        failed: callFailed(call),
        findings: findings.get(index) ?? [],
        call,
        index,
        retriedBy: retries.get(index),
      }),
    ),
    ({ call }) => (turnIds.has(call.proposedBy) ? call.proposedBy : null),
  );
  const turns = run.turns.map((turn) => {
    const attempt = attempts.get(turn.spanId);
    const outcome = attempt?.decision.attempts[attempt.position]?.outcome ?? turn.outcome;
    const failed = outcome !== "ok" && outcome !== "unknown";
    const step: TurnStep = {
      kind: "turn",
      key: turn.spanId,
      spanId: turn.spanId,
      failed,
      findings: findings.get(turn.spanId) ?? [],
      turn,
      attempt,
    };
    return { start: turn.start, steps: [step, ...(calls.get(turn.spanId) ?? [])] };
  });
  const unproposed = (calls.get(null) ?? []).map((step) => ({ start: step.call.start, steps: [step] }));
  return [...turns, ...unproposed].sort((a, b) => a.start - b.start).flatMap((group): Step[] => group.steps);
}

const subjectOf = (step: Step) => (step.kind === "call" ? step.call.name : step.attempt?.decision.schemaId);

/** A failure that nothing made good. */
export const stayedFailed = (step: Step): boolean =>
  step.failed &&
  (step.kind === "call" ? !step.call.rescued && !step.call.ranAnyway : step.attempt?.decision.outcome !== "ok");

/** The step that the URL names; else the first failure that stayed one, the first failure, or the first finding. */
export function stepAt(steps: Step[], { call, span, tool }: Focus): Step | undefined {
  if (typeof call === "number") return steps.find((step) => step.kind === "call" && step.index === call);
  const named = steps.filter((step) => (span ? step.spanId === span : subjectOf(step) === tool));
  const among = span || named.length ? named : steps;
  return (
    among.find(stayedFailed) ??
    among.find((step) => step.failed) ??
    among.find((step) => step.findings.length > 0) ??
    named[0]
  );
}

export const focusOn = (step: Step): Focus =>
  step.kind === "call" ? { call: step.index, span: null, tool: null } : { call: null, span: step.spanId, tool: null };

/** The last thing that the model said, when it came after a failed call that nothing rescued. */
export function replyAfter(run: RunDetail, call: Call): string | undefined {
  if (!callFailed(call) || call.rescued || call.ranAnyway) return undefined;
  const last = run.turns.findLast((turn) => turn.reply);
  return last && last.start >= call.start && last.spanId !== call.proposedBy ? last.reply?.trim() : undefined;
}

export const definitionOf = (run: RunDetail, fingerprint: string | null) =>
  fingerprint === null ? undefined : run.definitions[fingerprint];
