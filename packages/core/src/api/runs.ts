import { z } from "zod";
import { GAP_NAMES } from "../gaps.ts";
import { SOURCE_NAMES } from "../measures.ts";
import {
  ACTIONS,
  ATTEMPT_OUTCOMES,
  FINDING_KINDS,
  MODEL_OUTCOMES,
  MODES,
  RUN_STATUSES,
  TOOL_OUTCOMES,
} from "../outcomes.ts";
import { filtered } from "./query.ts";
import { route } from "./route.ts";
import { score, scoreBounds } from "./scores.ts";

// Times are milliseconds since 1970. Arguments, results and replies are text, cut at a length that a page can show.

const text = z.string().nullable();
const unknowable = z.number().nullable();

export const runSummary = z.object({
  traceId: z.string(),
  name: z.string(),
  status: z.enum(RUN_STATUSES),
  inProgress: z.boolean(),
  start: z.number(),
  durationMs: unknowable,
  service: z.string(),
  environment: z.string(),
  release: z.string(),
  session: z.string(),
  user: z.string(),
  models: z.array(z.string()),
  spanCount: z.number(),
  modelCalls: z.number(),
  toolCallCount: z.number(),
  costUsd: unknowable,
  /** The failure that best explains the status, in a line. Empty when there is none. */
  headline: z.string(),
  gaps: z.array(z.enum(GAP_NAMES)).describe("What the telemetry shows to be missing or unread"),
});
export type RunSummary = z.output<typeof runSummary>;

const runSearch = filtered.extend({
  ...scoreBounds.shape,
  source: z
    .enum(SOURCE_NAMES)
    .optional()
    .describe("What the filters apply to. Default: the first source that has them"),
  measure: z.string().optional().describe("Keeps the runs that add to this measure of `source`"),
  text: z.string().min(1).optional().describe("Text anywhere in the run: errors, arguments, results"),
  attribute: z
    .string()
    .regex(/^[^=]+=/, "expected KEY=VALUE")
    .optional(),
});

export const runsRoute = route({
  path: "/runs",
  summary: "Runs that overlap the range, newest first",
  input: runSearch.extend({
    cursor: z
      .string()
      .regex(/^\d+-[\da-f]{32}$/, "not a cursor")
      .optional(),
  }),
  output: z.object({ runs: z.array(runSummary), cursor: text }),
});

export const runCountRoute = route({
  path: "/run-count",
  summary: "How many runs a search lists, and the total of `measure` in them",
  input: runSearch,
  output: z.object({ runs: z.number(), total: unknowable }),
});

const violation = z.object({
  path: z.string(),
  keyword: z.string(),
  pointer: z.string().optional(),
  message: z.string().optional(),
  value: z.string().optional(),
});

const toolCall = z.object({
  name: z.string(),
  outcome: z.enum(TOOL_OUTCOMES),
  callId: text,
  /** The span of the model call that proposed it, and of its execution. */
  proposedBy: text,
  spanId: text,
  start: z.number(),
  durationMs: unknowable,
  model: z.string(),
  arguments: text,
  result: text,
  error: text,
  /** A key of the run's `definitions`. */
  fingerprint: text,
  /** Of its schema: the declared one, else the fingerprint. */
  version: text,
  /** Whether its arguments were held against a schema. Without that, no violations says nothing. */
  checked: z.boolean(),
  violations: z.array(violation),
  undeclared: z.array(violation),
  ranAnyway: z.boolean(),
  /** An idempotent repeat that got the stored reply and did nothing. */
  replayed: z.boolean(),
  suggestion: text,
  /** Index of the call that this one retries. */
  retryOf: unknowable,
  rescued: z.boolean(),
  /** Index into `agents`. */
  agent: unknowable,
});

const attempt = z.object({
  outcome: z.enum(ATTEMPT_OUTCOMES),
  spanId: z.string(),
  start: z.number(),
  model: z.string(),
  requestedMode: z.enum(MODES).nullable(),
  actualMode: z.enum(MODES).nullable(),
  reply: text,
  reason: text,
  violations: z.array(violation),
});

const decision = z.object({
  schemaId: z.string(),
  version: z.string(),
  fingerprint: text,
  spanId: text,
  outcome: z.enum(ATTEMPT_OUTCOMES),
  action: z.enum(ACTIONS).nullable(),
  attempts: z.array(attempt),
});

/** One model call: the messages that were new in its request, and its prose. Its tool calls name it in `proposedBy`. */
const turn = z.object({
  spanId: z.string(),
  start: z.number(),
  durationMs: unknowable,
  model: z.string(),
  outcome: z.enum(MODEL_OUTCOMES),
  rescued: z.boolean(),
  error: text,
  inputTokens: unknowable,
  outputTokens: unknowable,
  costUsd: unknowable,
  prompts: z.array(z.object({ role: z.enum(["system", "user", "assistant"]), text: z.string() })),
  reply: text,
  /** Index into `agents`. */
  agent: unknowable,
});

/** An agent span or a `run()`. Its calls and cost are its own, without those of the agents inside it. */
const agent = z.object({
  name: z.string(),
  spanId: z.string(),
  /** Index of the agent around it. */
  parent: unknowable,
  modelCalls: z.number(),
  toolCalls: z.number(),
  costUsd: unknowable,
  unpricedModelCalls: z.number(),
});

const gapDetail = z.object({
  name: z.enum(GAP_NAMES),
  /** In words, with code in backticks. */
  cause: z.string(),
  cure: z.string(),
  /** How many calls show it, and the tool, schema or model and the span of the first. */
  count: z.number(),
  subject: z.string(),
  spanId: z.string(),
});

const finding = z.object({
  kind: z.enum(FINDING_KINDS),
  subject: z.string(),
  problem: z.string(),
  message: z.string(),
  time: z.number(),
  spanId: z.string(),
  /** Index into `toolCalls`, when it is about one. */
  call: unknowable,
});

const span = z.object({
  id: z.string(),
  parentId: z.string(),
  name: z.string(),
  kind: z.enum(["model", "tool", "decision", "other"]),
  service: z.string(),
  start: z.number(),
  end: z.number(),
  error: text,
});

export const runDetail = runSummary.extend({
  isRun: z.boolean().describe("False for a trace with no model call, tool call, decision or agent"),
  gapDetails: z.array(gapDetail),
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
  unpricedModelCalls: z.number(),
  /** False when the sender does not export prompts, or they have expired. */
  promptsVisible: z.boolean(),
  contentExpired: z.boolean(),
  /** A lone model call that nothing links to its neighbours: its retries and sequences are not visible. */
  unlinked: z.boolean(),
  toolCalls: z.array(toolCall),
  decisions: z.array(decision),
  findings: z.array(finding),
  scores: z.array(score),
  turns: z.array(turn),
  agents: z.array(agent),
  /** What the model said last. `after` holds the indexes of the earlier calls that failed and were never rescued. */
  finalReply: z.object({ spanId: z.string(), text, after: z.array(z.number()) }).nullable(),
  spans: z.array(span),
  definitions: z.record(
    z.string(),
    z.object({ description: z.string().optional(), schema: z.record(z.string(), z.unknown()).optional() }),
  ),
});
export type RunDetail = z.output<typeof runDetail>;

const byTraceId = z.object({ traceId: z.string() });

export const runRoute = route({ path: "/runs/{traceId}", summary: "One run", input: byTraceId, output: runDetail });

export const runExistsRoute = route({
  path: "/runs/{traceId}/exists",
  summary: "Whether there is such a run. Unlike opening it, this costs the same for a run of any size",
  input: byTraceId,
  output: z.object({ exists: z.boolean() }),
});

export const spanRoute = route({
  path: "/runs/{traceId}/spans/{spanId}",
  summary: "One span's attributes and events, as text",
  input: byTraceId.extend({ spanId: z.string() }),
  output: z.object({
    attributes: z.array(z.tuple([z.string(), z.string()])),
    resource: z.array(z.tuple([z.string(), z.string()])),
    events: z.array(z.object({ name: z.string(), attributes: z.array(z.tuple([z.string(), z.string()])) })),
  }),
});

export const runOtlpRoute = route({
  path: "/runs/{traceId}/otlp",
  summary: "One run as OTLP/JSON, which `toolglass import` reads",
  input: byTraceId,
  output: z.object({ resourceSpans: z.array(z.unknown()), resourceLogs: z.array(z.unknown()).optional() }),
});
