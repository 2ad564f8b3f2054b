import type { RunDetail } from "@toolglass/core/api/runs";
import { Wrench } from "lucide-react";
import { formatMs, plural } from "../../lib/format.ts";
import { useView } from "../../lib/view.tsx";
import { Badge, TermBadge } from "../../ui/badge.tsx";
import { Diff } from "../../ui/diff.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { Link } from "../../ui/link.tsx";
import { NotVisible } from "../../ui/numbers.tsx";
import { CopyButton, LongText } from "../../ui/text.tsx";
import { fixtureOf } from "./notes.ts";
import { ErrorText, FindingsStage, Stage } from "./parts.tsx";
import { type Call, type CallStep, definitionOf, type Focus, replyAfter } from "./steps.ts";

export function CallHeading({ step: { call, index, findings } }: { step: CallStep }) {
  const others = new Set(
    findings.map(({ kind }) => kind).filter((kind) => kind !== call.outcome && kind !== "tool_error"),
  );
  return (
    <>
      <Wrench className="text-muted" />
      <code className="max-w-full truncate font-semibold">{call.name}</code>
      {call.outcome !== "ok" && <TermBadge term={call.outcome} />}
      {[...others].map((kind) => (
        <TermBadge key={kind} term={kind} />
      ))}
      {call.retryOf !== null && <Badge>Retry</Badge>}
      {call.rescued && <Badge tone="good">Rescued</Badge>}
      {call.replayed && <Badge>Replayed</Badge>}
      <code className="w-0 flex-1 truncate text-muted">{call.arguments?.slice(0, 200)}</code>
      <span className="text-muted text-xs">
        #{index + 1}
        {call.durationMs !== null && ` · ${formatMs(call.durationMs)}`}
      </span>
    </>
  );
}

function Validation({ call, checkable }: { call: Call; checkable: boolean }) {
  const { toolHref } = useView();
  if (call.outcome === "unknown_tool")
    return (
      <p className="text-bad">
        No tool of this name was on offer.{" "}
        {call.suggestion && (
          <>
            The nearest is{" "}
            <Link className="link" href={toolHref(call.suggestion)}>
              <code>{call.suggestion}</code>
            </Link>
            .
          </>
        )}
      </p>
    );
  if (call.outcome !== "invalid_arguments")
    return checkable ? (
      <p className="text-soft">The arguments fit the schema.</p>
    ) : (
      <NotVisible why="The schema or the arguments were not sent" />
    );
  return (
    <p className="text-bad">
      {call.violations.length
        ? `${plural(call.violations.length, "violation")} of the schema`
        : "The framework refused the arguments"}
      {call.ranAnyway && ", and the tool ran anyway"}.
      {call.arguments === null &&
        call.violations.map(({ path, keyword }) => (
          <code key={path + keyword} data-offending={path} className="block">
            {path} {keyword}
          </code>
        ))}
    </p>
  );
}

export function CallDetails({
  run,
  step,
  onFocus,
}: {
  run: RunDetail;
  step: CallStep;
  onFocus(focus: Focus): unknown;
}) {
  const { href, toolHref } = useView();
  const { call, retriedBy, findings, failed } = step;
  const schema = definitionOf(run, call.fingerprint)?.schema;
  const finalReply = replyAfter(run, call);
  const hidden = (
    <NotVisible why={run.contentExpired ? "This run's content has expired" : "The telemetry does not hold it"} />
  );

  function relative(label: string, index: number | null | undefined) {
    const other = typeof index === "number" ? run.toolCalls[index] : undefined;
    if (!other || typeof index !== "number") return null;
    const [before, after] = index < step.index ? [other.arguments, call.arguments] : [call.arguments, other.arguments];
    return (
      <Stage label={label}>
        <p className="flex items-center gap-2">
          <button type="button" className="link" onClick={() => onFocus({ call: index })}>
            Call #{index + 1}
          </button>
          <TermBadge term={other.outcome} />
          {before !== null && before === after && <span className="text-soft">with the same arguments</span>}
        </p>
        {before !== null && after !== null && before !== after && <Diff before={before} after={after} />}
      </Stage>
    );
  }

  return (
    <>
      <dl className="grid grid-cols-1 gap-2.5">
        <Stage label="Proposal">
          {call.arguments === null ? (
            hidden
          ) : (
            <JsonView text={call.arguments} violations={[...call.violations, ...call.undeclared]} schema={schema} />
          )}
        </Stage>
        <Stage label="Validation">
          <Validation call={call} checkable={schema !== undefined && call.arguments !== null} />
        </Stage>
        <Stage label="Execution">
          {call.error && call.spanId && call.error !== call.result && call.outcome === "error" ? (
            <ErrorText text={call.error} />
          ) : (
            <p className="text-soft">
              {call.spanId === null
                ? "No span shows that the tool ran."
                : call.durationMs === null
                  ? "The tool was called."
                  : `Took ${formatMs(call.durationMs)}.`}
            </p>
          )}
        </Stage>
        {(call.result !== null || call.error === null) && (
          <Stage label="Result">{call.result === null ? hidden : <JsonView text={call.result} lines={8} />}</Stage>
        )}
        {relative("Retry of", call.retryOf)}
        {relative("Retried by", retriedBy)}
        {finalReply && (
          <Stage label="Final reply">
            <div className="rounded-md bg-warn-wash px-3 py-2">
              <p className="font-medium text-warn text-xs">This failure was never rescued. The run ended by saying:</p>
              <LongText text={finalReply} />
            </div>
          </Stage>
        )}
        <FindingsStage findings={findings} />
      </dl>
      <div className="mt-3 flex flex-wrap justify-end gap-1.5">
        {failed && <CopyButton labelled label="Copy as test fixture" text={() => fixtureOf(run, call)} />}
        {schema && (
          <Link className="button" href={href("/schema", { id: call.name, kind: "tool", version: call.fingerprint })}>
            This schema version
          </Link>
        )}
        <Link className="button" href={toolHref(call.name)}>
          All calls of this tool
        </Link>
      </div>
    </>
  );
}
