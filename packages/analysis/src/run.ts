import type { CacheCause } from "@toolglass/core/cache";
import type {
  Labels,
  Message,
  ModelFact,
  Origin,
  SpanError,
  SpanFact,
  ToolDefinition,
  ToolFact,
  ToolResult,
  Usage,
  Violation,
} from "@toolglass/core/facts";
import type { GapCause, GapName } from "@toolglass/core/gaps";
import type { Json } from "@toolglass/core/json";
import type {
  Action,
  AttemptOutcome,
  FindingKind,
  Mode,
  ModelOutcome,
  NextStep,
  RunStatus,
  ToolOutcome,
} from "@toolglass/core/outcomes";
import type { SchemaVersion } from "./schema-version.ts";
import type { Ancestry } from "./tree.ts";

export interface CacheMiss {
  cause: CacheCause;
  /** What it could have read, and did not. */
  tokens: number;
  lossUsd: number | undefined;
}

export interface ModelCall {
  /** The innermost span of the call. */
  span: SpanFact;
  /** What that span shows, filled in from the spans around it. */
  fact: ModelFact;
  ancestry: Ancestry;
  agent: Agent | undefined;
  error: SpanError | undefined;
  model: string;
  /** The version of its system prompt, or empty. */
  prompt: string;
  outcome: ModelOutcome;
  /** `input` includes the cached tokens. */
  usage: Required<Usage> | undefined;
  costUsd: number | undefined;
  cacheMiss: CacheMiss | undefined;
  /** The messages of its request that no earlier request of the run had. */
  fresh: readonly Message[];
  /** The call whose request goes on from this one's. */
  followUp: ModelCall | undefined;
  /** The tool calls that its reply proposed, or that followed it where the reply is not visible. */
  calls: ToolCall[];
  attempt: Attempt | undefined;
  /** For `call_as_text`: the tool whose call its text holds. */
  writtenTool: string | undefined;
  /** For a failed call that is no attempt of a decision. */
  rescued: boolean;
  retry: boolean;
}

/** One run of a tool, however many nested spans saw it. */
export interface Execution {
  span: SpanFact;
  fact: ToolFact;
  ancestry: Ancestry;
  error: SpanError | undefined;
}

export interface ToolCall {
  name: string;
  namespace: string | undefined;
  id: string | undefined;
  agent: Agent | undefined;
  /** The model call that proposed it. */
  proposer: ModelCall | undefined;
  /** Its place among that reply's proposals, or -1. */
  position: number;
  /** The proposer, else the last model call before it. */
  turn: ModelCall | undefined;
  /** For a call that an earlier run proposed and this one carried out: the request that repeats its proposal. */
  resumedBy: ModelCall | undefined;
  /** A whole list of tools shows whether its name is real. */
  nameChecked: boolean;
  execution: Execution | undefined;
  /** The execution's span, else the proposer's. */
  span: SpanFact;
  time: number;
  /** As sent: JSON text or a value. */
  arguments: Json | undefined;
  /** The arguments parsed, when they are JSON. */
  value: Json | undefined;
  /** What the model was told. */
  answer: ToolResult | undefined;
  /** When the request that carried the answer began. */
  answeredAt: number;
  /** What the tool returned, else what the model was told. */
  result: Json | undefined;
  definition: ToolDefinition | undefined;
  schema: SchemaVersion | undefined;
  outcome: ToolOutcome;
  /** Why it failed, was paused or was blocked. */
  reason: string;
  violations: readonly Violation[];
  undeclared: readonly Violation[];
  /** Its arguments were held against a schema, here or by the sender. */
  checked: boolean;
  /** Why they were not, where they should have been. */
  unchecked: GapCause | undefined;
  /** Nothing shows whether its text is a result or the message of an exception. */
  mayHaveThrown: boolean;
  ranAnyway: boolean;
  /** A failure that calls for a retry: not so invalid arguments that ran anyway. */
  failed: boolean;
  /** A repeat within a loop, or of a side effect. */
  needless: boolean;
  suggestion: string | undefined;
  next: NextStep | undefined;
  retryOf: ToolCall | undefined;
  retriedBy: ToolCall | undefined;
  rescued: boolean;
}

export interface Attempt {
  /** Absent when a decision span has no model span below it. */
  call: ModelCall | undefined;
  span: SpanFact;
  outcome: AttemptOutcome;
  /** The reply: JSON text or a value. */
  reply: Json | undefined;
  reason: string;
  violations: readonly Violation[];
  undeclared: readonly Violation[];
  /** Why the reply was not held against a schema, where it should have been. */
  unchecked: GapCause | undefined;
  requestedMode: Mode | undefined;
  actualMode: Mode | undefined;
}

export interface Decision {
  schema: SchemaVersion;
  span: SpanFact | undefined;
  attempts: Attempt[];
  outcome: AttemptOutcome;
  action: Action | undefined;
}

export interface Finding {
  kind: FindingKind;
  subject: string;
  message: string;
  /** The message without what differs from run to run. */
  cause: string;
  problem: string;
  span: SpanFact;
  time: number;
  model: string;
  prompt?: string;
  version: string;
  call: ToolCall | undefined;
  /** A failure that a retry made good. */
  rescued: boolean;
  wastedUsd: number;
}

/** An agent span or a `run()`. Retries, rescues and loops are judged among one agent's own calls. */
export interface Agent {
  name: string;
  span: SpanFact;
  ancestry: Ancestry;
  parent: Agent | undefined;
  children: Agent[];
  /** Its own calls and their cost, without those of the agents inside it. */
  modelCalls: ModelCall[];
  toolCalls: ToolCall[];
  costUsd: number | undefined;
  failed: boolean;
  rescued: boolean;
  /** The failed agent that this one runs again. */
  firstTry: Agent | undefined;
}

export interface Gap {
  name: GapName;
  cause: GapCause;
  /** The first span that shows it, its stack, and the tool, schema or model that it is about. */
  span: SpanFact;
  stack: string;
  subject: string;
  /** How many calls show it. */
  count: number;
}

export interface Run {
  traceId: string;
  /** False for a trace with no model call, tool call, decision or agent. It has a status, and no findings. */
  isRun: boolean;
  name: string;
  status: RunStatus;
  headline: string;
  hasRoot: boolean;
  /** A lone model call, whose neighbours are not visible. */
  unlinked: boolean;
  start: number;
  end: number;
  untimed: boolean;
  origin: Origin;
  labels: Labels;
  models: readonly string[];
  prompts: readonly string[];
  costUsd: number | undefined;
  /** By start. */
  spans: readonly SpanFact[];
  modelCalls: readonly ModelCall[];
  toolCalls: readonly ToolCall[];
  decisions: readonly Decision[];
  /** All of them, by start. The outermost have no `parent`. */
  agents: readonly Agent[];
  findings: readonly Finding[];
  gaps: readonly Gap[];
  /** Keys of its good calls that some rule's `after` asks for. */
  met: readonly string[];
  /** Broken rules that are no findings yet: each is met if an earlier run of the session has one of its keys. */
  unmet: readonly { finding: Finding; keys: readonly string[] }[];
}

/** Not frozen, since V8 walks every list slowly in a loop that has once met a frozen one. */
export const NONE: readonly never[] = [];

/** Milliseconds, where the span's clock can be believed. */
export const durationOf = ({ start, end, untimed }: Pick<SpanFact, "start" | "end" | "untimed">): number | undefined =>
  untimed || end < start || start <= 0 ? undefined : end - start;
