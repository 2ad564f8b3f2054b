import type { RunDetail } from "@toolglass/core/api/runs";

import { cut } from "@toolglass/core/marks";
import { formatMs, formatUsd } from "../../lib/format.ts";
import { termOf } from "../../lib/labels.ts";
import { iso } from "../../lib/range.ts";
import { type Call, callFailed, definitionOf, replyAfter } from "./steps.ts";

const MAX_ITEMS = 20;

/** Telemetry as inline code, which no Markdown renderer takes for a link, an image or a mention. */
export function code(text: string): string {
  const line = cut(text, 400).replace(/\s+/g, " ").trim() || "(none)";
  const fence = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((ticks) => ticks.length)) + 1);
  return line.includes("`") ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

function section(title: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > MAX_ITEMS ? [`- and ${items.length - MAX_ITEMS} more`] : [];
  return ["", `**${title}**`, "", ...items.slice(0, MAX_ITEMS), ...more];
}

/** The run for an incident note. */
export function markdownOf(run: RunDetail, origin: string): string {
  const where = {
    Service: run.service,
    Environment: run.environment,
    Release: run.release,
    Models: run.models.join(", "),
  };
  const failures = run.toolCalls.filter(callFailed);
  const finalReply = failures.map((call) => replyAfter(run, call)).find(Boolean);
  return [
    `### ${termOf(run.status).label}: ${code(run.name)}`,
    "",
    `- Run: ${origin}/run?id=${run.traceId}`,
    `- Started ${iso(Math.round(run.start))}, took ${formatMs(run.durationMs)}, cost ${formatUsd(run.costUsd)}`,
    ...Object.entries(where).flatMap(([label, value]) => (value ? [`- ${label}: ${code(value)}`] : [])),
    ...section(
      "Findings",
      run.findings.map(({ kind, subject, message }) => `- ${termOf(kind).label} in ${code(subject)}: ${code(message)}`),
    ),
    ...section(
      "Failed calls",
      failures.map(
        (call) =>
          `- ${code(call.name)} with ${code(call.arguments ?? "(not visible)")}${call.rescued ? ", rescued" : ""}`,
      ),
    ),
    ...section("Final reply", finalReply ? [code(finalReply)] : []),
    "",
  ].join("\n");
}

/** All that a test needs to replay a call. Arguments and result stay text, exactly as they were sent. */
export function fixtureOf(run: RunDetail, call: Call): string {
  const definition = definitionOf(run, call.fingerprint);
  const fixture = {
    traceId: run.traceId,
    model: call.model,
    tool: { name: call.name, description: definition?.description, parameters: definition?.schema },
    arguments: call.arguments,
    observed: {
      outcome: call.outcome,
      violations: call.violations.map(({ path, keyword }) => ({ path, keyword })),
      error: call.error,
      result: call.result,
    },
  };
  return JSON.stringify(fixture, null, 2);
}
