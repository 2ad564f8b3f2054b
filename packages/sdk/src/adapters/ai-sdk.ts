import { startTool, type ToolSpan } from "../tools/tool-span.ts";

interface ToolEvent {
  toolCall: { toolCallId: string; toolName: string; input: unknown };
  /** Version 7. */
  toolOutput?: { type: string; output?: unknown; error?: unknown };
  /** Version 6. */
  success?: boolean;
  output?: unknown;
  error?: unknown;
}

const running = new WeakMap<object, ToolSpan | undefined>();

function onStart({ toolCall }: ToolEvent): void {
  const { toolName: name, toolCallId: callId, input } = toolCall;
  running.set(toolCall, startTool({ name, callId, arguments: input, adapter: "ai-sdk" }));
}

function onEnd(event: ToolEvent): void {
  const call = running.get(event.toolCall);
  const { output, error } = event.toolOutput ?? event;
  if (event.success === false || event.toolOutput?.type === "tool-error") call?.threw(error);
  else call?.returned(output);
}

/** Joins the list that the AI SDK's `registerTelemetry` fills. It is global, so the package need not be installed. */
export function observeAiSdk(): void {
  const registry = globalThis as { AI_SDK_TELEMETRY_INTEGRATIONS?: object[] };
  registry.AI_SDK_TELEMETRY_INTEGRATIONS ??= [];
  registry.AI_SDK_TELEMETRY_INTEGRATIONS.push({
    onToolCallStart: onStart,
    onToolCallFinish: onEnd,
    onToolExecutionStart: onStart,
    onToolExecutionEnd: onEnd,
  });
}
