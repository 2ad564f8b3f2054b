import type { RunDetail } from "@toolglass/core/api/runs";
import { EyeOff } from "lucide-react";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import { useMemo } from "react";
import { plural } from "../../lib/format.ts";
import { useKeys } from "../../lib/keys.ts";
import { useView } from "../../lib/view.tsx";
import { Empty } from "../../ui/empty.tsx";
import { Link } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Conversation } from "./conversation.tsx";
import { SpanDetails } from "./span-details.tsx";
import { type Focus, focusOn, type Step, stepAt, stepsOf } from "./steps.ts";
import { Waterfall } from "./waterfall.tsx";

const FOCUS_PARAMS = { call: parseAsInteger, span: parseAsString, tool: parseAsString };

function Limits({ run }: { run: RunDetail }) {
  const { href } = useView();
  const notes = [
    run.contentExpired && "This run's content has expired; its verdicts are kept.",
    !run.contentExpired &&
      !run.promptsVisible &&
      run.turns.length > 0 &&
      "Prompts are off, so messages and invented arguments are not visible.",
    run.unlinked && "Nothing links this model call to others, so its retries and sequences are not visible.",
  ].filter(Boolean);
  if (notes.length === 0) return null;
  return (
    <p className="flex gap-2 border-b bg-sunken px-4 py-1.5 text-soft text-xs">
      <EyeOff className="mt-0.5" />
      <span>
        {notes.join(" ")}{" "}
        {!run.contentExpired && (
          <Link className="link" href={href("/telemetry", { service: run.service })}>
            See the setting
          </Link>
        )}
      </span>
    </p>
  );
}

/** The waterfall beside the conversation. They share one selection, which the URL holds. */
export function Timeline({ run }: { run: RunDetail }) {
  const [focus, setFocus] = useQueryStates(FOCUS_PARAMS);
  const steps = useMemo(() => stepsOf(run), [run]);
  const failing = useMemo(() => new Set(steps.filter((step) => step.failed).map((step) => step.spanId)), [steps]);
  const selected = stepAt(steps, focus);
  const spanId = focus.span ?? selected?.spanId;
  const span =
    run.spans.find(({ id }) => id === spanId) ?? run.spans.find(({ error }) => error !== null) ?? run.spans[0];

  const onFocus = (next: Focus) => setFocus({ call: null, span: null, tool: null, ...next });
  const go = (step: Step | undefined) => step && onFocus(focusOn(step));
  const position = selected ? steps.indexOf(selected) : -1;
  const notable = steps.filter((step) => step.failed || step.findings.length > 0);
  const nextNotable = () => go(notable[(selected ? notable.indexOf(selected) + 1 : 0) % notable.length]);
  useKeys({ j: () => go(steps[position + 1]), k: () => go(steps[position - 1]), n: nextNotable });

  const actions = notable.length > 1 && (
    <button type="button" className="button-quiet" onClick={nextNotable}>
      Next finding <kbd>n</kbd>
    </button>
  );
  return (
    <div className="grid grid-cols-1 gap-4 xl:h-[calc(100dvh-15.5rem)] xl:min-h-120 xl:grid-cols-[minmax(0,2fr)_minmax(0,3fr)]">
      <Panel
        title="Conversation"
        hint={
          <>
            <kbd>j</kbd> <kbd>k</kbd> to move
          </>
        }
        actions={actions}
        className="xl:order-last"
      >
        <Limits run={run} />
        {steps.length ? (
          <Conversation run={run} steps={steps} selected={selected} onFocus={onFocus} />
        ) : (
          <Empty title="This run has no model or tool call" />
        )}
      </Panel>
      <div className="flex min-h-0 flex-col gap-4">
        <Panel title="Waterfall" hint={plural(run.spanCount, "span")} className="shrink-0">
          <Waterfall run={run} failing={failing} selected={span?.id} onSelect={(id) => onFocus({ span: id })} />
        </Panel>
        {span && <SpanDetails key={span.id} traceId={run.traceId} span={span} />}
      </div>
    </div>
  );
}
