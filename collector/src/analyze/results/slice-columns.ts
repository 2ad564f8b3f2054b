import { isEmptyResult } from "@toolglass/analysis/payload";
import { durationOf, type Finding, type Gap, type ModelCall, NONE, type Run } from "@toolglass/analysis/run";
import type { SchemaAttempt } from "@toolglass/analysis/schema-attempts";
import { type SchemaVersion, toolsetFingerprint } from "@toolglass/analysis/schema-version";
import { retryCost, wastedCost } from "@toolglass/analysis/waste";
import type { Labels } from "@toolglass/core/facts";
import { LONGEST_PATH_NAME, PATH_LENGTH } from "@toolglass/core/measures";
import { mergedLabels, ownLabelsJson } from "@toolglass/core/own-labels";
import {
  type Columns,
  float32,
  float64,
  id16,
  label,
  lists,
  text,
  uint16,
  uint32,
  uint64,
} from "../../store/native.ts";
import { BUCKET_MS, bitsOf, UNKNOWN } from "../../store/slice-format.ts";
import { storedArguments } from "./arguments.ts";
import type { Slice } from "./slices.ts";

const SLICE = bitsOf("slice");
const MODEL_CALL = bitsOf("modelCall");
const TOOL_CALL = bitsOf("toolCall");
const ATTEMPT = bitsOf("attempt");
const VIOLATION = bitsOf("violation");

const HIGHEST_ATTEMPT_NUMBER = 5;

export const pathOf = ({ toolCalls }: Run): string[] => toolCalls.slice(0, PATH_LENGTH).map(({ name }) => name);

const offsetOf = (time: number) => time - Math.floor(time / BUCKET_MS) * BUCKET_MS;
const bit = (isSet: unknown, value: number) => (isSet ? value : 0);
const tokens = (count = 0) => Math.min(count, 2 ** 32 - 1);

const labelsColumn = <Row>(get: (row: Row) => Labels | undefined) =>
  label<Row>((row) => ownLabelsJson(get(row)), Number.POSITIVE_INFINITY);

const labelsAt = (place: Pick<ModelCall, "span" | "ancestry"> | undefined) =>
  place?.span.labels ? mergedLabels(place.span.labels, place.ancestry.labels) : place?.ancestry.labels;

const MODEL_CALLS: Columns<ModelCall> = {
  offset: uint32(({ span }) => offsetOf(span.start)),
  duration: float32(({ span }) => durationOf(span) ?? UNKNOWN),
  flags: uint16(
    ({ fact, usage, attempt, retry }) =>
      bit(usage, MODEL_CALL.usage) |
      bit(fact.tools?.definitions.values().next().value?.schema, MODEL_CALL.definitions) |
      bit(
        fact.input?.some(({ role, text }) => role === "user" && text),
        MODEL_CALL.prompt,
      ) |
      bit(fact.reply, MODEL_CALL.reply) |
      bit(fact.system || fact.input?.[0]?.role === "system", MODEL_CALL.instructions) |
      bit(retry, MODEL_CALL.retry) |
      bit((fact.firstChunkMs ?? UNKNOWN) >= 0, MODEL_CALL.firstChunk) |
      bit(attempt && fact.output?.schema, MODEL_CALL.outputSchema),
  ),
  provider: label(({ fact }) => fact.provider),
  model: label(({ model }) => model),
  prompt: label(({ prompt }) => prompt),
  outcome: label(({ outcome }) => outcome),
  stack: label(({ span }) => span.stack),
  toolset: label(({ fact }) => fact.tools && toolsetFingerprint(fact.tools)),
  input: uint32(({ usage }) => tokens(usage?.input)),
  cached: uint32(({ usage }) => tokens(usage?.cacheRead)),
  output: uint32(({ usage }) => tokens(usage?.output)),
  cost: float64(({ costUsd }) => costUsd ?? UNKNOWN),
  wasted: float64(wastedCost),
  retried: float64(retryCost),
  cache_miss: label(({ cacheMiss }) => cacheMiss?.cause),
  cache_loss: float64(({ cacheMiss }) => cacheMiss?.lossUsd ?? 0),
  // A call's own payer. Where it has none, queries take the run's.
  team: label(({ span, ancestry }) => span.labels?.team ?? ancestry.labels?.team),
  project: label(({ span, ancestry }) => span.labels?.project ?? ancestry.labels?.project),
  key_id: label(({ span, ancestry }) => span.labels?.keyId ?? ancestry.labels?.keyId),
  account: label(({ span, ancestry }) => span.labels?.account ?? ancestry.labels?.account),
  user: label(({ span, ancestry }) => span.labels?.user ?? ancestry.labels?.user),
  agent: label(({ agent }) => agent?.name),
  labels: labelsColumn(labelsAt),
  first_chunk: float32(({ fact }) => fact.firstChunkMs ?? 0),
};

const TOOL_CALLS: Columns<Slice["toolCalls"][number]> = {
  offset: uint32(({ call }) => offsetOf(call.time)),
  duration: float32(
    ({ call: { execution } }) =>
      (execution && !execution.fact.handedOff ? durationOf(execution.span) : undefined) ?? UNKNOWN,
  ),
  flags: uint16(
    ({ call }) =>
      bit(call.retryOf, TOOL_CALL.retry) |
      bit(call.failed, TOOL_CALL.failed) |
      bit(call.rescued, TOOL_CALL.rescued) |
      bit(call.ranAnyway, TOOL_CALL.ranAnyway) |
      bit(call.result !== undefined && !call.failed && isEmptyResult(call.result), TOOL_CALL.empty) |
      bit(call.schema || call.proposer?.fact.violations || call.execution?.fact.violations, TOOL_CALL.schema) |
      bit(call.unchecked && call.outcome !== "invalid_arguments", TOOL_CALL.unchecked) |
      bit(call.nameChecked, TOOL_CALL.toolList) |
      bit(call.arguments !== undefined, TOOL_CALL.arguments) |
      bit(call.result !== undefined, TOOL_CALL.result),
  ),
  tool: label(({ call }) => call.name),
  outcome: label(({ call }) => call.outcome),
  model: label(({ call }) => call.turn?.model),
  prompt: label(({ call }) => call.turn?.prompt),
  previous: label(({ previous }) => previous),
  suggestion: label(({ call }) => call.suggestion),
  next: label(({ call }) => call.next),
  stack: label(({ call }) => call.span.stack),
  agent: label(({ call }) => call.agent?.name),
  labels: labelsColumn(({ call }) => labelsAt(call.execution ?? call.proposer)),
  arguments: text(({ call }) => storedArguments(call)),
};

const schemaColumns = <Row>(get: (row: Row) => SchemaVersion): Columns<Row> => ({
  kind: label((row) => get(row).kind),
  schema_id: label((row) => get(row).id),
  version: label((row) => get(row).version),
  fingerprint: label((row) => get(row).fingerprint),
  shape: label((row) => get(row).shape),
});

const ATTEMPTS: Columns<SchemaAttempt> = {
  offset: uint32(({ attempt }) => offsetOf(attempt.time)),
  duration: float32(({ attempt }) => attempt.durationMs ?? UNKNOWN),
  flags: uint16(
    (placed) =>
      bit(placed.judged, ATTEMPT.judged) |
      bit(placed.attempt.valid, ATTEMPT.valid) |
      bit(placed.attempt.unchecked, ATTEMPT.unchecked) |
      bit(placed.attempt.succeeded, ATTEMPT.succeeded) |
      bit(placed.retry, ATTEMPT.retry) |
      bit(placed.firstRetry, ATTEMPT.firstRetry) |
      bit(placed.rescue, ATTEMPT.rescue) |
      bit(placed.finalFailure, ATTEMPT.finalFailure) |
      bit(placed.attempt.ranAnyway, ATTEMPT.ranAnyway) |
      bit(placed.attempt.downgraded, ATTEMPT.downgraded) |
      bit(placed.fallback, ATTEMPT.fallback),
  ),
  ...schemaColumns<SchemaAttempt>(({ attempt }) => attempt.schema),
  model: label(({ attempt }) => attempt.model),
  prompt: label(({ attempt }) => attempt.prompt),
  outcome: label(({ attempt }) => attempt.outcome),
  number: label(({ number }) => String(Math.min(number, HIGHEST_ATTEMPT_NUMBER))),
  after: label(({ after }) => after),
  changed: label(({ changed }) => changed),
  requested_mode: label(({ attempt }) => attempt.requestedMode),
  actual_mode: label(({ attempt }) => attempt.actualMode),
  action: label(({ action }) => action),
  reason: label(({ attempt }) => attempt.reason),
  wasted: float64(({ attempt }) => attempt.wastedUsd ?? UNKNOWN),
};

type PlacedViolation = Slice["violations"][number];

const VIOLATIONS: Columns<PlacedViolation> = {
  offset: uint32(({ of }) => offsetOf(of.attempt.time)),
  flags: uint16(({ isFirstOfKeyword }) => bit(isFirstOfKeyword, VIOLATION.firstOfKeyword)),
  ...schemaColumns<PlacedViolation>(({ of }) => of.attempt.schema),
  model: label(({ of }) => of.attempt.model),
  prompt: label(({ of }) => of.attempt.prompt),
  field: label(({ violation }) => violation.path),
  keyword: label(({ violation }) => violation.keyword),
  value: text(({ violation }) => violation.value),
};

const GAPS: Columns<Gap> = {
  offset: uint32(({ span }) => offsetOf(span.start)),
  name: label(({ name }) => name),
  cause: label(({ cause }) => cause),
  stack: label(({ stack }) => stack),
};

const FINDINGS: Columns<Finding> = {
  offset: uint32(({ time }) => offsetOf(time)),
  problem: label(({ problem }) => problem),
  kind: label(({ kind }) => kind),
  subject: label(({ subject }) => subject),
  cause: label(({ cause }) => cause),
  model: label(({ model }) => model),
  prompt: label(({ prompt }) => prompt),
  version: label(({ version }) => version),
  wasted: float64(({ wastedUsd }) => wastedUsd),
  message: text(({ message }) => message),
};

const SCORES: Columns<Slice["scores"][number]> = {
  offset: uint32(({ time }) => offsetOf(time)),
  name: label(({ name }) => name),
  value: float64(({ value }) => Number(value)),
  is_verdict: uint16(({ value }) => Number(typeof value === "boolean")),
  of_session: uint16(({ ofSession }) => Number(ofSession === true)),
};

const isLive = ({ owner, isHead, spans, toolCalls, findings }: Slice) =>
  owner.isListed && (isHead || spans.length + toolCalls.length + findings.length > 0);

export const SLICE_COLUMNS: Columns<Slice> = {
  bucket: uint32(({ bucket }) => bucket),
  run_key: id16(({ owner }) => owner.key),
  service: label(({ origin }) => origin.service),
  environment: label(({ origin }) => origin.environment),
  release: label(({ origin }) => origin.release),
  version: uint64(({ owner }) => owner.version),
  trace_id: id16(({ owner }) => owner.run?.traceId ?? owner.key),
  flags: uint16(
    (slice) =>
      bit(isLive(slice), SLICE.live) |
      bit(slice.isHead, SLICE.head) |
      bit(slice.owner.run?.hasRoot, SLICE.hasRoot) |
      bit(slice.owner.run?.unlinked, SLICE.unlinked) |
      bit(slice.isHead && slice.owner.run?.findings.some(({ kind }) => kind === "loop"), SLICE.looped) |
      (slice.owner.run?.gaps.reduce((bits, { name }) => bits | SLICE[`${name}Gap`], 0) ?? 0),
  ),
  run_start: uint64(({ owner }) => Math.floor(owner.run?.start ?? 0)),
  run_end: uint64(({ owner }) => Math.floor(owner.run?.end ?? 0)),
  received: uint64(({ owner }) => owner.received),
  duration: float32(({ owner: { run } }) => (run && durationOf(run)) ?? UNKNOWN),
  run_name: label(({ owner }) => owner.run?.name),
  status: label(({ owner }) => owner.run?.status),
  headline: text(({ owner }) => owner.run?.headline),
  path: text(({ isHead, owner: { run } }) =>
    isHead ? JSON.stringify(run && pathOf(run).map((name) => name.slice(0, LONGEST_PATH_NAME))) : "",
  ),
  session: text(({ owner }) => owner.run?.labels.session),
  user: text(({ owner }) => owner.run?.labels.user),
  team: label(({ owner }) => owner.run?.labels.team),
  project: label(({ owner }) => owner.run?.labels.project),
  key_id: label(({ owner }) => owner.run?.labels.keyId),
  account: label(({ owner }) => owner.run?.labels.account),
  labels: labelsColumn(({ owner }) => owner.run?.labels),
  ...lists<Slice, string>("", ({ owner }) => owner.run?.models ?? NONE, { models: label((model) => model) }),
  ...lists<Slice, string>("", ({ owner }) => owner.run?.prompts ?? NONE, { prompts: label((prompt) => prompt) }),
  span_count: uint32(({ owner }) => owner.run?.spans.length ?? 0),
  model_call_count: uint32(({ owner }) => owner.run?.modelCalls.length ?? 0),
  tool_call_count: uint32(({ owner }) => owner.run?.toolCalls.length ?? 0),
  cost: float64(({ owner }) => owner.run?.costUsd ?? UNKNOWN),
  ...lists("spans.", (slice: Slice) => slice.spans, { offset: uint32(({ start }) => offsetOf(start)) }),
  ...lists("model_calls.", (slice: Slice) => slice.modelCalls, MODEL_CALLS),
  ...lists("tool_calls.", (slice: Slice) => slice.toolCalls, TOOL_CALLS),
  ...lists("attempts.", (slice: Slice) => slice.attempts, ATTEMPTS),
  ...lists("violations.", (slice: Slice) => slice.violations, VIOLATIONS),
  ...lists("findings.", (slice: Slice) => slice.findings, FINDINGS),
  ...lists("scores.", (slice: Slice) => slice.scores, SCORES),
  ...lists("gaps.", (slice: Slice) => slice.gaps, GAPS),
};
