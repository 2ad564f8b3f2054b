import { parseJson } from "@toolglass/core/json";
import { startTool, type ToolSpan } from "../tools/tool-span.ts";

/** A callback handler, as LangChain takes one. */
export interface LangchainHandler {
  name: string;
  awaitHandlers: boolean;
  handleToolStart(
    tool: { name?: string; id?: string[] },
    input: unknown,
    runId: string,
    parentRunId?: string,
    tags?: string[],
    metadata?: unknown,
    runName?: string,
    toolCallId?: string,
  ): void;
  handleToolEnd(output: unknown, runId: string): void;
  handleToolError(error: unknown, runId: string): void;
}

/** By LangChain's run id, and shared, so that two handlers on one run make one span. */
const running = new Map<string, ToolSpan>();

function take(runId: string): ToolSpan | undefined {
  const call = running.get(runId);
  running.delete(runId);
  return call;
}

/**
 * Times the tools of LangChain and LangGraph, and records what they throw.
 *
 * @example await agent.invoke(input, { callbacks: [langchainHandler()] });
 */
export function langchainHandler(): LangchainHandler {
  return {
    name: "toolglass",
    // In the background, callbacks would run late and outside the caller's run.
    awaitHandlers: true,
    handleToolStart(tool, input, runId, _parentRunId, _tags, _metadata, runName, callId) {
      if (running.has(runId)) return;
      const name = runName ?? tool.name ?? tool.id?.at(-1) ?? "tool";
      const given = typeof input === "string" ? (parseJson(input) ?? input) : input;
      const call = startTool({ name, callId, arguments: given, adapter: "langchain" });
      if (call) running.set(runId, call);
    },
    handleToolEnd(output, runId) {
      const call = take(runId);
      const message: { tool_call_id?: string; content?: unknown; status?: string } = Object(output);
      if (call && message.tool_call_id && message.status === "error") call.verdict = { outcome: "error" };
      call?.returned(message.tool_call_id ? message.content : output);
    },
    handleToolError: (error, runId) => take(runId)?.threw(error),
  };
}
