import type { Fact, SpanError } from "@toolglass/core/facts";
import type { StackName } from "@toolglass/core/stacks";
import type { Span } from "../otlp/span.ts";
import { readAdk } from "./adk/adk.ts";
import { readAiSdk } from "./ai-sdk/ai-sdk.ts";
import { readAnthropic } from "./anthropic/anthropic.ts";
import { claudeCodeError, readClaudeCode } from "./claude-code/claude-code.ts";
import { readCodex } from "./codex/codex.ts";
import { readGeminiCli } from "./gemini-cli/gemini-cli.ts";
import { readGenAi } from "./genai/genai.ts";
import { readGenkit } from "./genkit/genkit.ts";
import { readLangfuse } from "./langfuse/langfuse.ts";
import { langSmithError, readLangSmith } from "./langsmith/langsmith.ts";
import { readLiteLlm } from "./litellm/litellm.ts";
import { MARK } from "./marks.ts";
import { readMastra } from "./mastra/mastra.ts";
import { mcpError, readMcp } from "./mcp/mcp.ts";
import { readOpenInference } from "./openinference/openinference.ts";
import { readTraceloopAnthropic, readTraceloopEntity, readTraceloopModel } from "./openllmetry/openllmetry.ts";
import { logfireError, logfireStart, readLogfire } from "./pydantic/logfire.ts";
import { readPydanticAi } from "./pydantic/pydantic-ai.ts";
import { readSpring } from "./spring/spring.ts";
import { readStrands } from "./strands/strands.ts";

export interface Dialect {
  /** Without one, it reads every span of its scope. */
  mark?: number;
  stack: StackName;
  /** Its spans have no keys of their own, so it reads only those whose scope names its stack. */
  needsScope?: boolean;
  read(span: Span, marks: number): Fact;
  /** A failure that the span's status may not show. */
  error?(span: Span): SpanError | undefined;
  /** When the work began, where the span's own start is not that. */
  start?(span: Span): number;
}

/** The first whose mark a span has reads it. GenAI comes last, since most of the others borrow its keys. */
const DIALECTS: readonly Dialect[] = [
  { stack: "claude-code", needsScope: true, read: readClaudeCode, error: claudeCodeError },
  { stack: "codex", needsScope: true, read: readCodex },
  { mark: MARK.genAi, stack: "gemini-cli", needsScope: true, read: readGeminiCli },
  { mark: MARK.aiSdk, stack: "ai-sdk", read: readAiSdk },
  { mark: MARK.langSmith, stack: "langsmith", read: readLangSmith, error: langSmithError },
  { mark: MARK.genkit, stack: "genkit", read: readGenkit },
  { mark: MARK.spring, stack: "spring-ai", read: readSpring },
  { mark: MARK.mastra, stack: "mastra", read: readMastra },
  { mark: MARK.adk, stack: "google-adk", read: readAdk },
  { mark: MARK.pydantic, stack: "pydantic-ai", read: readPydanticAi },
  { mark: MARK.openInference, stack: "openinference", read: readOpenInference },
  { mark: MARK.mcp, stack: "mcp", read: readMcp, error: mcpError },
  { mark: MARK.traceloop, stack: "openllmetry", read: readTraceloopEntity },
  { mark: MARK.anthropic, stack: "anthropic", read: readAnthropic },
  { mark: MARK.logfire, stack: "logfire", read: readLogfire, start: logfireStart, error: logfireError },
  { mark: MARK.genAi, stack: "logfire", needsScope: true, read: readLogfire, error: logfireError },
  { mark: MARK.liteLlm, stack: "litellm", read: readLiteLlm },
  { mark: MARK.genAi, stack: "strands", needsScope: true, read: readStrands },
  { mark: MARK.langfuse, stack: "langfuse", read: readLangfuse },
  { mark: MARK.genAi, stack: "pydantic-ai", needsScope: true, read: readPydanticAi },
  { mark: MARK.genAi, stack: "openllmetry-anthropic", needsScope: true, read: readTraceloopAnthropic },
  { mark: MARK.genAi, stack: "openllmetry", needsScope: true, read: readTraceloopModel },
  { mark: MARK.genAi, stack: "genai", read: readGenAi },
];

/** Each with every field, so that the search of every span sees one object shape. */
const ALIKE = DIALECTS.map(
  ({ mark, stack, needsScope, read, error, start }): Dialect => ({ mark, stack, needsScope, read, error, start }),
);

export function dialectOf(marks: number, stack: StackName | undefined): Dialect | undefined {
  for (const dialect of ALIKE)
    if ((dialect.mark === undefined || marks & dialect.mark) && (!dialect.needsScope || dialect.stack === stack))
      return dialect;
  return undefined;
}

/** An instrumentation scope names the stack more closely than a span's keys do. The first match counts. */
const SCOPES: readonly [RegExp, StackName][] = [
  [/^@toolglass\/(sdk|guard)/, "toolglass"],
  [/^toolglass\.import\.claude-code$/, "claude-code-log"],
  [/^gen_ai$/, "ai-sdk-7"],
  [/^com\.anthropic\.claude_code/, "claude-code"],
  [/^codex[_-]/, "codex"],
  [/^gemini-cli$/, "gemini-cli"],
  [/^com\.anthropic\./, "anthropic"],
  [/openinference.*langchain/, "openinference-langchain"],
  [/openinference.*openai.agents/, "openinference-openai-agents"],
  [/openinference/, "openinference"],
  [/^@traceloop\/instrumentation-anthropic/, "openllmetry-anthropic"],
  [/^@opentelemetry\/instrumentation-openai/, "opentelemetry-openai"],
  [/^opentelemetry\.(instrumentation\.(openai_v2|google_genai|botocore)|util\.genai)/, "opentelemetry-python"],
  [
    /traceloop|^opentelemetry\.instrumentation\.(openai|openai_agents|anthropic|langchain|crewai|llamaindex|mcp)\b/,
    "openllmetry",
  ],
  [/^pydantic.ai/, "pydantic-ai"],
  [/^logfire\./, "logfire"],
  [/^gcp\.vertex\.agent/, "google-adk"],
  [/^crewai/i, "crewai"],
  [/^strands/, "strands"],
  [/^litellm/i, "litellm"],
];

export const stackOfScope = (scopeName: string): StackName | undefined =>
  SCOPES.find(([pattern]) => pattern.test(scopeName.slice(0, 200)))?.[1];
