import type { Problem } from "@toolglass/core/api/problems";
import { type RunDetail, runRoute } from "@toolglass/core/api/runs";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../../lib/data.ts";
import { useView } from "../../lib/view.tsx";
import { TermBadge } from "../../ui/badge.tsx";
import { Empty } from "../../ui/empty.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { Link } from "../../ui/link.tsx";
import { Ago, NotVisible } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { Facts } from "../../ui/stats.tsx";
import { LongText } from "../../ui/text.tsx";
import { RunStatus } from "../runs/run-table.tsx";
import { exhibitOf, finalReplyAfter } from "./exhibit.ts";

function Part({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="min-w-0">
      <h3 className="mb-1 truncate text-muted text-xs">{label}</h3>
      {children}
    </div>
  );
}

/** A run is analysed afresh when it is opened, so under newer rules its cause may read differently. */
const findingIn = (run: RunDetail | undefined, { id, kind, subject }: Problem) =>
  run?.findings.find(({ problem }) => problem === id) ??
  run?.findings.find((finding) => finding.kind === kind && finding.subject === subject);

function Shown({ run, problem }: { run: RunDetail; problem: Problem }) {
  const finding = findingIn(run, problem);
  const exhibit = finding && exhibitOf(run, finding, problem.cause);
  const finalReply = finding && finalReplyAfter(run, finding);
  const isEvident = Boolean(exhibit?.text && exhibit.marks.length > 0) || finding?.message === exhibit?.sequel?.text;
  const hidden = <NotVisible why={run.contentExpired ? "This run's content has expired" : "The app did not send it"} />;
  const facts = {
    Run: run.name,
    Status: <RunStatus run={run} />,
    When: <Ago time={finding?.time ?? run.start} />,
    Model:
      run.toolCalls[finding?.call ?? -1]?.model || run.turns.find((turn) => turn.spanId === finding?.spanId)?.model,
    Release: run.release,
    User: run.user,
  };
  return (
    <div className="flex flex-col gap-3.5 p-4">
      <Facts facts={facts} />
      {finding?.message && !isEvident && (
        <Part label="What went wrong">
          <LongText text={finding.message} />
        </Part>
      )}
      {exhibit && (
        <Part label={exhibit.label}>
          {exhibit.text === null ? (
            hidden
          ) : (
            <JsonView text={exhibit.text} violations={exhibit.marks} schema={exhibit.schema} />
          )}
        </Part>
      )}
      {exhibit?.sequel && (
        <Part label={exhibit.sequel.label}>
          <JsonView text={exhibit.sequel.text} lines={8} />
        </Part>
      )}
      {exhibit?.retry && (
        <Part label="The next try">
          <p className="mb-1.5 flex items-center gap-1.5">
            <TermBadge term={exhibit.retry.outcome} />
            {exhibit.text !== null && exhibit.retry.text === exhibit.text && "Sent unchanged"}
          </p>
          {exhibit.retry.text !== null && exhibit.retry.text !== exhibit.text && (
            <JsonView text={exhibit.retry.text} lines={8} />
          )}
        </Part>
      )}
      {finalReply !== undefined && (
        <Part label="The run carried on, and its final reply was">
          {finalReply === null ? (
            <NotVisible why={'Replies in prose are sent only with content: "all"'} />
          ) : (
            <blockquote className="rounded-r-md border-fill-warn border-l-2 bg-warn-wash px-3 py-2">
              <LongText text={finalReply} />
            </blockquote>
          )}
        </Part>
      )}
    </div>
  );
}

export function Evidence({ problem, traceId }: { problem: Problem; traceId: string | null }) {
  const { runHref } = useView();
  const query = useCall(runRoute, { traceId: traceId ?? "" }, { enabled: traceId !== null });
  const finding = findingIn(query.data, problem);
  const at = finding?.call === null ? { span: finding.spanId } : { call: finding?.call };
  const open = traceId && (
    <Link className="button" href={runHref(traceId, at)}>
      Open this run <ArrowRight />
    </Link>
  );
  return (
    <Panel title="A run that shows it" actions={open} className="xl:col-span-3">
      {traceId === null ? (
        <Empty title="None of its runs is stored any more" />
      ) : (
        <Loaded query={query} height={320}>
          {(run) => <Shown run={run} problem={problem} />}
        </Loaded>
      )}
    </Panel>
  );
}
