import type { Finding, Gap, ModelCall, Run, ToolCall } from "@toolglass/analysis/run";
import { type SchemaAttempt, schemaAttemptsOf } from "@toolglass/analysis/schema-attempts";
import type { Origin, SpanFact, Violation } from "@toolglass/core/facts";
import type { Score } from "@toolglass/core/scores";
import { BUCKET_MS } from "../../store/slice-format.ts";

// A slice is the part of a run that lies in one five-minute bucket and one service. Spans are only ever added, so a
// run's slices are too: analysing it again replaces every row that it had, and leaves none behind.

export interface SliceOwner {
  /** The trace id, or the link that lone model calls share. */
  key: string;
  version: number;
  received: number;
  /** Absent when the spans now belong to another run. The slices are then written empty. */
  run: Run | undefined;
  scores: readonly (Pick<Score, "name" | "value"> & { ofSession?: boolean })[];
  /** Whether it is in lists and counts of runs. An ordinary trace is not, nor a later stretch of a very long one. */
  isListed: boolean;
}

export interface Slice {
  owner: SliceOwner;
  bucket: number;
  origin: Origin;
  isHead: boolean;
  spans: SpanFact[];
  modelCalls: ModelCall[];
  toolCalls: { call: ToolCall; previous: string }[];
  attempts: SchemaAttempt[];
  violations: { of: SchemaAttempt; violation: Violation; isFirstOfKeyword: boolean }[];
  findings: Finding[];
  /** A score has the time of its run. */
  scores: (SliceOwner["scores"][number] & Pick<Score, "time">)[];
  gaps: Gap[];
}

const isSameOrigin = (a: Origin, b: Origin) =>
  a === b || (a.service === b.service && a.environment === b.environment && a.release === b.release);

/** `everySpan` includes bodies that were superseded and spans that left the run, since they may have had slices. */
export function slicesOf(owner: SliceOwner, everySpan: readonly SpanFact[]): Slice[] {
  const slices: Slice[] = [];
  let byKey: Map<string, Slice> | undefined;
  let last: Slice | undefined;
  const keyOf = (bucket: number, { service, environment, release }: Origin) =>
    JSON.stringify([bucket, service, environment, release]);

  function at(time: number, origin: Origin): Slice {
    const bucket = Math.floor(time / BUCKET_MS);
    if (last?.bucket === bucket && isSameOrigin(last.origin, origin)) return last;
    // Most runs have one slice, and never need the table.
    if (last) byKey ??= new Map([[keyOf(last.bucket, last.origin), last]]);
    last = byKey?.get(keyOf(bucket, origin));
    if (last) return last;
    last = {
      owner,
      bucket,
      origin,
      isHead: false,
      spans: [],
      modelCalls: [],
      toolCalls: [],
      attempts: [],
      violations: [],
      findings: [],
      scores: [],
      gaps: [],
    };
    byKey?.set(keyOf(bucket, origin), last);
    slices.push(last);
    return last;
  }

  for (const { start, end, origin } of everySpan) {
    at(start, origin);
    if (end > start) at(end, origin);
  }
  const { run } = owner;
  if (!run) return slices;

  const headBucket = Math.floor(run.start / BUCKET_MS);
  const starting = slices.filter(({ bucket }) => bucket === headBucket);
  const head =
    starting.find(({ origin }) => isSameOrigin(origin, run.origin)) ??
    at(run.start, run.spans[0]?.origin ?? run.origin);
  head.isHead = owner.isListed;
  for (const score of owner.isListed ? owner.scores : []) head.scores.push({ ...score, time: run.start });
  for (const span of run.spans) at(span.start, span.origin).spans.push(span);
  for (const call of run.modelCalls) at(call.span.start, call.span.origin).modelCalls.push(call);
  run.toolCalls.forEach((call, index) => {
    at(call.time, call.span.origin).toolCalls.push({ call, previous: run.toolCalls[index - 1]?.name ?? "" });
  });
  for (const finding of run.findings) at(finding.time, finding.span.origin).findings.push(finding);
  for (const gap of run.gaps) at(gap.span.start, gap.span.origin).gaps.push(gap);
  for (const placed of schemaAttemptsOf(run)) {
    const { time, span, violations, undeclared } = placed.attempt;
    const slice = at(time, span.origin);
    slice.attempts.push(placed);
    if (violations.length + undeclared.length === 0) continue;
    const keywords = new Set<string>();
    for (const violation of [...violations, ...undeclared]) {
      slice.violations.push({ of: placed, violation, isFirstOfKeyword: !keywords.has(violation.keyword) });
      keywords.add(violation.keyword);
    }
  }
  return slices;
}
