import type { RunDetail } from "@toolglass/core/api/runs";
import type { Violation } from "@toolglass/core/facts";

type Finding = RunDetail["findings"][number];

/** What the model wrote, where a finding is about that. */
export interface Exhibit {
  label: string;
  /** `null` when it was not sent. */
  text: string | null;
  marks: Violation[];
  schema?: unknown;
  /** What came of it. */
  sequel?: { label: string; text: string };
  retry?: { outcome: string; text: string | null };
}

function ofCall(run: RunDetail, call: RunDetail["toolCalls"][number], finding: Finding, cause: string): Exhibit {
  const marks: Partial<Record<Finding["kind"], Violation[]>> = {
    undeclared_argument: call.undeclared,
    invented_argument: [{ path: cause, keyword: "suspected", message: "appears nowhere earlier in the conversation" }],
  };
  const answer = call.result ?? (call.outcome === "error" ? call.error : null);
  const retry = run.toolCalls.find(({ retryOf }) => retryOf === finding.call);
  return {
    retry: retry && { outcome: retry.outcome, text: retry.arguments },
    label: `Arguments of ${call.name}`,
    text: call.arguments,
    marks: marks[finding.kind] ?? call.violations,
    schema: run.definitions[call.fingerprint ?? ""]?.schema,
    sequel:
      answer === null ? undefined : { label: call.ranAnyway ? "It ran anyway, and returned" : "Result", text: answer },
  };
}

export function exhibitOf(run: RunDetail, finding: Finding, cause: string): Exhibit | undefined {
  const call = run.toolCalls[finding.call ?? -1];
  if (call) return ofCall(run, call, finding, cause);
  for (const { schemaId, version, fingerprint, attempts } of run.decisions) {
    const attempt = attempts.find(({ spanId }) => spanId === finding.spanId);
    if (!attempt || attempt.outcome === "provider_error") continue;
    const next = attempts[attempts.indexOf(attempt) + 1];
    const schema = run.definitions[fingerprint ?? ""]?.schema;
    return {
      label: `Reply for ${schemaId}, version ${version}`,
      text: attempt.reply,
      marks: attempt.violations,
      schema,
      retry: next && { outcome: next.outcome, text: next.reply },
    };
  }
  const turn = run.turns.find(({ spanId }) => spanId === finding.spanId);
  return turn?.reply ? { label: `Reply of ${turn.model}`, text: turn.reply, marks: [] } : undefined;
}

/** The model's last words, when the run carried on past a call that failed for good. */
export function finalReplyAfter(run: RunDetail, finding: Finding): string | null | undefined {
  const call = run.toolCalls[finding.call ?? -1];
  const last = run.turns.at(-1);
  const carriedOn = run.status === "degraded" && call && call.outcome !== "ok" && !call.rescued && !call.ranAnyway;
  return carriedOn && last && last.start >= call.start ? last.reply : undefined;
}
