import { useMutation, useQuery } from "@tanstack/react-query";
import { ApiError } from "@toolglass/core/api/client";
import { type RunDetail, runOtlpRoute, runRoute, runsRoute } from "@toolglass/core/api/runs";
import { DAY } from "@toolglass/core/durations";
import { Download } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { client, useCall } from "../../lib/data.ts";
import { download } from "../../lib/export.ts";
import { formatCount, formatMs, formatTime, formatUsd, plural } from "../../lib/format.ts";
import { isoRange } from "../../lib/range.ts";
import { useView } from "../../lib/view.tsx";
import { Page } from "../../shell/page.tsx";
import { Empty } from "../../ui/empty.tsx";
import { Link, RunsLink } from "../../ui/link.tsx";
import { Segments } from "../../ui/menu.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { Facts } from "../../ui/stats.tsx";
import { CopyButton, LongText } from "../../ui/text.tsx";
import { RunStatus, RunTable } from "../runs/run-table.tsx";
import { Compare } from "./compare.tsx";
import { markdownOf } from "./notes.ts";
import { Timeline } from "./timeline.tsx";

const TABS = [
  ["steps", "Steps"],
  ["compare", "Compare with a good run"],
  ["session", "Session"],
] as const;
const IN_PROGRESS_POLL_MS = 3000;
const SESSION_DAYS = 30;

const around = ({ start }: RunDetail) => ({
  from: Math.max(0, start - SESSION_DAYS * DAY),
  to: start + SESSION_DAYS * DAY,
});

function Session({ run }: { run: RunDetail }) {
  const query = useCall(runsRoute, { ...isoRange(around(run)), session: run.session, limit: 200 });
  return (
    <Panel title="Other runs of this session" hint={run.session}>
      <Loaded query={query}>
        {({ runs }) => (
          <RunTable
            runs={runs.filter(({ traceId }) => traceId !== run.traceId)}
            empty={<Empty title="This is the session's only run" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function Actions({ run }: { run: RunDetail }) {
  const { traceId } = run;
  const save = useMutation({
    mutationFn: async () =>
      download(`${traceId}.otlp.json`, JSON.stringify(await client.call(runOtlpRoute, { traceId }))),
  });
  return (
    <>
      <CopyButton labelled label="Copy id" text={traceId} />
      <CopyButton labelled label="Copy as Markdown" text={() => markdownOf(run, location.origin)} />
      <button
        type="button"
        className="button"
        disabled={save.isPending}
        title={save.error?.message ?? "Download as OTLP/JSON"}
        onClick={() => save.mutate()}
      >
        <Download /> {save.isError ? "Failed. Try again" : "OTLP"}
      </button>
    </>
  );
}

function RunView({ run }: { run: RunDetail }) {
  const { zone } = useView();
  const [tab, setTab] = useQueryState("tab", parseAsStringLiteral(TABS.map(([name]) => name)).withDefault("steps"));
  const peers = (name: "user" | "session" | "release") =>
    run[name] && <RunsLink to={{ [name]: run[name], within: around(run) }}>{run[name]}</RunsLink>;
  const tokens =
    run.inputTokens + run.outputTokens > 0 &&
    `${formatCount(run.inputTokens)} in, ${formatCount(run.outputTokens)} out`;
  return (
    <>
      <div className="flex flex-wrap items-start gap-x-2.5 gap-y-1">
        <RunStatus run={run} />
        <p className="min-w-0 flex-1 basis-64 font-medium text-base leading-5">
          <LongText
            text={
              run.headline ||
              `${plural(run.modelCalls, "model call")} and ${plural(run.toolCallCount, "tool call")}, with no failure`
            }
            limit={160}
          />
        </p>
      </div>
      <Facts
        facts={{
          Started: formatTime(run.start, zone, "full"),
          Duration: formatMs(run.durationMs),
          Service: run.service,
          Environment: run.environment,
          Release: peers("release"),
          User: peers("user"),
          Session: peers("session"),
          Tokens: tokens,
          Cost:
            formatUsd(run.costUsd) +
            (run.unpricedModelCalls ? ` (${formatCount(run.unpricedModelCalls)} unpriced)` : ""),
        }}
      />
      <Segments
        label="View"
        options={TABS.filter(([name]) => name !== "session" || run.session)}
        value={tab}
        onChange={setTab}
      />
      {tab === "compare" ? (
        <Compare run={run} />
      ) : tab === "session" && run.session ? (
        <Session run={run} />
      ) : (
        <Timeline run={run} />
      )}
    </>
  );
}

function NoSuchRun({ id }: { id: string }) {
  const { runsHref } = useView();
  const searches = { "a session": { session: id }, "a user": { user: id }, text: { text: id } };
  return (
    <Empty title="No run has this trace id">
      {Object.entries(searches).map(([what, search]) => (
        <Link key={what} className="button" href={runsHref(search)}>
          Search for it as {what}
        </Link>
      ))}
    </Empty>
  );
}

export function RunPage() {
  const [id] = useQueryState("id", { defaultValue: "" });
  const traceId = id.trim();
  const query = useQuery({
    queryKey: [runRoute.path, { traceId }],
    queryFn: ({ signal }) => client.call(runRoute, { traceId }, signal),
    enabled: traceId !== "",
    meta: { still: true },
    refetchInterval: ({ state }) => Boolean(state.data?.inProgress) && IN_PROGRESS_POLL_MS,
  });
  return (
    <Page title={query.data?.name || "Run"} scoped={false} actions={query.data && <Actions run={query.data} />}>
      {query.error instanceof ApiError && query.error.status === 404 ? (
        <NoSuchRun id={traceId} />
      ) : traceId ? (
        <Loaded query={query} height={600}>
          {(run) => <RunView key={run.traceId} run={run} />}
        </Loaded>
      ) : (
        <Empty title="Paste a trace id to open its run" />
      )}
    </Page>
  );
}
