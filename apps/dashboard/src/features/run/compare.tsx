import { useQuery } from "@tanstack/react-query";
import { type RunDetail, runRoute, runsRoute } from "@toolglass/core/api/runs";
import { DAY } from "@toolglass/core/durations";
import { useMemo, useState } from "react";
import { client } from "../../lib/data.ts";
import { plural } from "../../lib/format.ts";
import { isoRange } from "../../lib/range.ts";
import { toolsIn } from "../../lib/tool-path.ts";
import { useView } from "../../lib/view.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Diff } from "../../ui/diff.tsx";
import { Empty } from "../../ui/empty.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { Link } from "../../ui/link.tsx";
import { Ago } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { RunStatus } from "../runs/run-table.tsx";
import { align, likeness, type Pair } from "./alignment.ts";
import { CallHeading } from "./call-step.tsx";
import { Stage } from "./parts.tsx";
import { type Step, stayedFailed, stepsOf } from "./steps.ts";
import { TurnHeading } from "./turn-step.tsx";

const DAYS_AROUND = 7;
const PATHS_TRIED = 6;
const ROWS_BEFORE = 5;
const ROWS_AFTER = 100;

/** Among the good runs of the same name and service, one whose path is most like this run's. */
async function findGoodRun(run: RunDetail): Promise<RunDetail | null> {
  const range = isoRange({ from: Math.max(0, run.start - DAYS_AROUND * DAY), to: run.start + DAYS_AROUND * DAY });
  const peers = { ...range, service: run.service, runName: run.name, status: "ok" };
  const paths = await client.query({ ...peers, source: "runs", by: ["path"], measures: ["runs"], limit: 500 });
  const longest = Math.max(1, ...paths.map(({ path }) => toolsIn(path).length));
  // A path holds only a run's first calls.
  const mine = run.toolCalls.slice(0, longest).map((call) => call.suggestion ?? call.name);
  const ranked = paths
    .map(({ path }) => ({ path, score: likeness(mine, toolsIn(path)) }))
    .sort((a, b) => b.score - a.score);
  for (const { path } of ranked.slice(0, PATHS_TRIED)) {
    const { runs } = await client.call(runsRoute, { ...peers, source: "runs", path, limit: 50 });
    // A run can be `ok` and still have a finding, such as a loop; its headline then names it.
    const others = runs.filter(({ traceId, headline }) => traceId !== run.traceId && !headline);
    const best = others.find(({ models }) => models.join() === run.models.join()) ?? others[0];
    if (best) return client.call(runRoute, { traceId: best.traceId });
  }
  return null;
}

function payloadsOf(step: Step | undefined): Record<string, string | null | undefined> {
  if (step?.kind === "call") return { Arguments: step.call.arguments, Result: step.call.result ?? step.call.error };
  return step ? { Reply: step.attempt?.decision.attempts[step.attempt.position]?.reply ?? step.turn.error } : {};
}

function Side({ step }: { step: Step | undefined }) {
  return (
    <span className="flex min-h-9 min-w-0 flex-wrap items-center gap-x-2 px-4 py-1.5">
      {!step ? (
        <span className="text-muted">No such step</span>
      ) : step.kind === "call" ? (
        <CallHeading step={step} />
      ) : (
        <TurnHeading step={step} />
      )}
    </span>
  );
}

function PairRow({ pair: { mine, theirs }, parting, telling }: { pair: Pair; parting: boolean; telling: boolean }) {
  const [open, setOpen] = useState(parting || telling);
  const [own, good] = [payloadsOf(mine), payloadsOf(theirs)];
  return (
    <li className="border-t">
      {parting && <p className="bg-warn-wash px-4 py-1 font-medium text-warn text-xs">The runs part here</p>}
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="grid w-full grid-cols-2 divide-x text-left hover:bg-sunken"
      >
        <Side step={mine} />
        <Side step={theirs} />
      </button>
      {open && (
        <dl className="grid grid-cols-1 gap-2.5 border-t px-4 py-3">
          {Object.keys({ ...own, ...good }).map((label) => (
            <Stage key={label} label={label}>
              {own[label] && good[label] ? (
                <Diff before={own[label]} after={good[label]} />
              ) : (
                <JsonView text={own[label] ?? good[label] ?? "(not visible)"} lines={8} />
              )}
            </Stage>
          ))}
        </dl>
      )}
    </li>
  );
}

function SideBySide({ run, good }: { run: RunDetail; good: RunDetail }) {
  const { runHref } = useView();
  const pairs = useMemo(() => align(stepsOf(run), stepsOf(good)), [run, good]);
  const parting = pairs.findIndex((pair) => pair.differs);
  const telling = pairs.find(({ mine }) => mine && stayedFailed(mine));
  const first = Math.max(0, parting - ROWS_BEFORE);
  const later = pairs.length - first - ROWS_AFTER;
  const note = (text: string) => <li className="border-t px-4 py-2 text-muted">{text}</li>;
  const about = (one: RunDetail, other: RunDetail) => (
    <p className="mt-1 flex flex-wrap items-center gap-2 text-soft text-xs">
      <RunStatus run={one} /> <Ago time={one.start} />
      {one.release !== other.release && <Badge tone="accent">Release {one.release || "not set"}</Badge>}
      {one.models.join() !== other.models.join() && <Badge tone="accent">{one.models.join(", ")}</Badge>}
    </p>
  );
  return (
    <>
      <div className="grid grid-cols-2 divide-x *:overflow-hidden *:px-4 *:py-2.5">
        <div>
          <h3 className="font-medium">This run (−)</h3>
          {about(run, good)}
        </div>
        <div>
          <h3 className="font-medium">
            <Link className="link" href={runHref(good.traceId)}>
              The good run
            </Link>{" "}
            (+)
          </h3>
          {about(good, run)}
        </div>
      </div>
      <ol>
        {parting < 0 && note("Both runs made the same calls, and they went the same way.")}
        {first > 0 && note(`${plural(first, "earlier step")} went the same way.`)}
        {pairs.slice(first, first + ROWS_AFTER).map((pair) => (
          <PairRow key={pair.id} pair={pair} parting={pair.id === parting} telling={pair === telling} />
        ))}
        {later > 0 && note(`And ${plural(later, "later step")}.`)}
      </ol>
    </>
  );
}

export function Compare({ run }: { run: RunDetail }) {
  const query = useQuery({
    queryKey: ["good run", run.traceId],
    queryFn: () => findGoodRun(run),
    meta: { still: true },
  });
  return (
    <Panel title="Beside the most similar good run">
      <Loaded query={query} height={320}>
        {(good) =>
          good ? (
            <SideBySide run={run} good={good} />
          ) : (
            <Empty title="No good run to compare with">
              No other run of this name and service went well within {DAYS_AROUND} days of this one.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
