import { MAX_LIMIT } from "@toolglass/core/api/route";
import { ASPECT_TITLES, ASPECTS, type Aspect, adviceFor, stackOf } from "@toolglass/core/stacks";
import { all, useRows } from "../../lib/data.ts";
import { formatCount, plural } from "../../lib/format.ts";
import { Page } from "../../shell/page.tsx";
import { Badge } from "../../ui/badge.tsx";
import { NothingMatches } from "../../ui/empty.tsx";
import { RunsLink } from "../../ui/link.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { type Coverage, coverageOf, MODEL_MEASURES, TOOL_MEASURES } from "./coverage.ts";

const LEVELS = {
  visible: <Badge tone="good">Visible</Badge>,
  partly: <Badge tone="warn">Partly visible</Badge>,
  hidden: <Badge tone="warn">Not visible</Badge>,
  unused: <Badge>Not used</Badge>,
  unsure: <Badge>None seen</Badge>,
};

const GIVES: Record<Aspect, string> = {
  definitions: "Shows invented tool names, and the schemas that arguments are checked against.",
  arguments: "Shows bad fields, loops and repeated side effects.",
  results: "Shows errors returned as results, and empty results.",
  outputSchemas: "Shows schema failures and retries of structured replies.",
  tokens: "Shows cost.",
  prompts: "Shows the conversation, and suspected invented arguments.",
};

/** Draws what stands between backticks as code. */
const withCode = (text: string) =>
  text
    .split(/(`[^`]*`)/)
    .map((part, position) => ({ part, id: position }))
    .map(({ part, id }) =>
      part.startsWith("`") ? (
        <code key={id} className="wrap-anywhere rounded bg-hover px-1 py-px">
          {part.slice(1, -1)}
        </code>
      ) : (
        part
      ),
    );

function Service({ service, stacks, sights, unlinked }: Coverage & { unlinked: number | null | undefined }) {
  const recognised = stacks.map((name) => (
    <Badge key={name} tone="accent">
      {stackOf(name).title}
    </Badge>
  ));
  return (
    <Panel
      title={service || "(no service name)"}
      actions={<div className="flex flex-wrap gap-1 pr-2">{recognised}</div>}
    >
      {sights.tokens.of + sights.results.of === 0 ? (
        <p className="px-4 py-3 text-soft">Spans arrive, but none was recognised as a model call or a tool call.</p>
      ) : (
        <ul className="divide-y">
          {ASPECTS.map((aspect) => {
            const { level, seen, of, noun, to } = sights[aspect];
            const advice = new Set((stacks.length ? stacks : [""]).map((stack) => adviceFor(stack, aspect)));
            return (
              <li
                key={aspect}
                className="grid grid-cols-[1fr_auto] items-baseline gap-x-4 gap-y-1 px-4 py-2 md:grid-cols-[8rem_6.5rem_12rem_1fr]"
              >
                <span className="font-medium">{ASPECT_TITLES[aspect]}</span>
                <span>{LEVELS[level]}</span>
                <span className="text-muted text-xs max-md:col-span-2">
                  <RunsLink to={seen ? to : undefined}>
                    {of ? `${formatCount(seen)} of ${plural(of, noun)}` : `No ${noun}s`}
                  </RunsLink>
                </span>
                <div className="max-md:col-span-2">
                  <p className="text-muted">{GIVES[aspect]}</p>
                  {level !== "visible" &&
                    level !== "unused" &&
                    [...advice].map((text) => <p key={text}>{withCode(text)}</p>)}
                </div>
              </li>
            );
          })}
          {Boolean(unlinked) && (
            <li className="px-4 py-2">
              <RunsLink to={{ source: "runs", measure: "unlinked", service }}>
                {plural(unlinked, "model call")}
              </RunsLink>{" "}
              could not be linked into a run, so their retries and sequences are not visible. Open one span around each
              run of the agent.
            </li>
          )}
        </ul>
      )}
    </Panel>
  );
}

function Services() {
  const by = ["service", "stack"] as const;
  const query = all(
    useRows({ source: "spans", by: ["service"], measures: ["spans"] }),
    useRows({ source: "modelCalls", by, measures: MODEL_MEASURES, limit: MAX_LIMIT }),
    useRows({ source: "toolCalls", by, measures: TOOL_MEASURES, limit: MAX_LIMIT }),
    useRows({ source: "runs", by: ["service"], measures: ["unlinked"] }),
  );
  return (
    <Loaded query={query} height={300}>
      {([services, models, tools, runs]) =>
        services.length === 0 ? (
          <NothingMatches what="spans" />
        ) : (
          coverageOf(
            services.map((row) => row.service),
            models,
            tools,
          ).map((coverage) => (
            <Service
              key={coverage.service}
              {...coverage}
              unlinked={runs.find((row) => row.service === coverage.service)?.unlinked}
            />
          ))
        )
      }
    </Loaded>
  );
}

export function TelemetryPage() {
  return (
    <Page title="What your telemetry can show">
      <Services />
    </Page>
  );
}
