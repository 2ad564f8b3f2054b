import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Script, ScriptedReply } from "@toolglass/demo/model/script";
import { startScriptedModel } from "@toolglass/demo/model/server";
import { onTestFinished } from "vitest";

/** Real provider clients on a scripted server. Given replies, it gives them in turn and repeats the last. */
export async function scripted(script: Script | ScriptedReply[]) {
  const server = await startScriptedModel(
    Array.isArray(script) ? ({ index }) => script[Math.min(index, script.length - 1)] ?? {} : script,
  );
  onTestFinished(() => server.close());
  const connection = { baseURL: `${server.url}/v1`, apiKey: "test" };
  return {
    connection,
    requests: server.requests,
    chat: createOpenAI(connection).chat,
    responses: createOpenAI(connection).responses,
    anthropic: createAnthropic(connection),
    gemini: createGoogleGenerativeAI(connection),
    compatible: createOpenAICompatible({ ...connection, name: "local" }),
  };
}

export const CLIENTS = [
  ["chat", "gpt-5"],
  ["responses", "gpt-5"],
  ["anthropic", "claude-sonnet-4-5"],
  ["gemini", "gemini-2.5-flash"],
] as const;

export const json = (value: unknown): ScriptedReply => ({ text: JSON.stringify(value) });

export const calls = (...list: [name: string, args: string | object][]): ScriptedReply => ({
  toolCalls: list.map(([name, args]) => ({ name, arguments: args })),
});

export const RATE_LIMITED: ScriptedReply = { error: { status: 429, headers: { "retry-after-ms": "1" } } };
export const OUTAGE: ScriptedReply = { error: { status: 503, headers: { "retry-after-ms": "1" } } };
