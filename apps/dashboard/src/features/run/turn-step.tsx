import type { RunDetail } from "@toolglass/core/api/runs";
import { Sparkles } from "lucide-react";
import { formatCount, formatMs, formatUsd } from "../../lib/format.ts";
import { humanize } from "../../lib/labels.ts";
import { useView } from "../../lib/view.tsx";
import { Badge, TermBadge } from "../../ui/badge.tsx";
import { Diff } from "../../ui/diff.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { Link } from "../../ui/link.tsx";
import { NotVisible } from "../../ui/numbers.tsx";
import { LongText } from "../../ui/text.tsx";
import { ErrorText, FindingsStage, Stage } from "./parts.tsx";
import { definitionOf, type Turn, type TurnStep } from "./steps.ts";

export function Prompts({ turn }: { turn: Turn }) {
  if (turn.prompts.length === 0) return null;
  return (
    <dl className="grid grid-cols-1 gap-2 border-b bg-sunken px-4 py-2.5">
      {turn.prompts
        .map((prompt, id) => ({ ...prompt, id }))
        .map(({ id, role, text }) => (
          <Stage key={id} label={humanize(role)}>
            <p className={role === "user" ? "" : "text-soft"}>
              <LongText text={text.trim()} limit={role === "system" ? 160 : 600} />
            </p>
          </Stage>
        ))}
    </dl>
  );
}

export function TurnHeading({ step: { turn, attempt, failed } }: { step: TurnStep }) {
  const usage = [
    turn.inputTokens !== null && `${formatCount(turn.inputTokens)} in, ${formatCount(turn.outputTokens)} out`,
    turn.costUsd !== null && formatUsd(turn.costUsd),
    turn.durationMs !== null && formatMs(turn.durationMs),
  ];
  return (
    <>
      <Sparkles className="text-muted" />
      <span className="max-w-full truncate text-soft">{turn.model || "Model"}</span>
      {failed && <TermBadge term={attempt?.decision.attempts[attempt.position]?.outcome ?? turn.outcome} />}
      {attempt && attempt.decision.attempts.length > 1 && (
        <Badge>
          Attempt {attempt.position + 1} of {attempt.decision.attempts.length}
        </Badge>
      )}
      <span className="ml-auto text-muted text-xs">{usage.filter(Boolean).join(" · ")}</span>
    </>
  );
}

function AttemptStages({ run, decision, position }: { run: RunDetail } & NonNullable<TurnStep["attempt"]>) {
  const { href } = useView();
  const [attempt, before] = [decision.attempts[position], decision.attempts[position - 1]];
  if (!attempt) return null;
  const { requestedMode, actualMode, reply, reason, violations } = attempt;
  const isLast = position === decision.attempts.length - 1;
  return (
    <>
      <Stage label="Schema">
        <p className="wrap-anywhere text-soft">
          <Link
            className="link"
            href={href("/schema", { id: decision.schemaId, kind: "output", version: decision.version })}
          >
            {decision.schemaId}, version {decision.version}
          </Link>
          {actualMode && ` · ${actualMode} mode`}
          {actualMode && requestedMode && requestedMode !== actualMode && `, though ${requestedMode} was requested`}
          {isLast && decision.action && ` · then ${decision.action}`}
        </p>
      </Stage>
      {attempt.outcome !== "provider_error" && (
        <Stage label="Reply">
          {reply === null ? (
            <NotVisible why="The telemetry does not hold the reply" />
          ) : (
            <JsonView
              text={reply}
              violations={violations}
              schema={definitionOf(run, decision.fingerprint)?.schema}
              lines={10}
            />
          )}
          {reply === null &&
            violations.map(({ path, keyword }) => (
              <code key={path + keyword} data-offending={path} className="text-bad">
                {path} {keyword}
              </code>
            ))}
          {reason && violations.length === 0 && <ErrorText text={reason} />}
        </Stage>
      )}
      {before?.reply && reply && (
        <Stage label="Changed">
          <Diff before={before.reply} after={reply} />
        </Stage>
      )}
    </>
  );
}

export function TurnDetails({ run, step: { turn, attempt, findings } }: { run: RunDetail; step: TurnStep }) {
  return (
    <dl className="grid grid-cols-1 gap-2.5">
      {attempt ? (
        <AttemptStages run={run} {...attempt} />
      ) : (
        turn.reply && (
          <Stage label="Reply">
            <p>
              <LongText text={turn.reply.trim()} />
            </p>
          </Stage>
        )
      )}
      {turn.error && (
        <Stage label="Error">
          <ErrorText text={turn.error} />
        </Stage>
      )}
      <FindingsStage findings={findings} />
    </dl>
  );
}
