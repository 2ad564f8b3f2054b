import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ScriptedReply } from "./script.ts";
import { type ScriptedModel, startScriptedModel } from "./server.ts";

let model: ScriptedModel;
let reply: ScriptedReply;
let openai: OpenAI;

beforeAll(async () => {
  model = await startScriptedModel(() => reply);
  openai = new OpenAI({ baseURL: `${model.url}/v1`, apiKey: "none", maxRetries: 0 });
});
afterAll(() => model.close());

const usage = { input: 100, cacheRead: 30, cacheWrite: 10, output: 20, reasoning: 5 };
const lookUp = { text: "Looking it up 🙂", toolCalls: [{ id: "c1", name: "find", arguments: { id: "A-1" } }], usage };
const ask = { model: "m", messages: [{ role: "user" as const, content: "Hi" }] };

describe.each([false, true])("streamed: %s", (streamed) => {
  test("Chat Completions", async () => {
    reply = lookUp;
    const { choices, usage } = streamed
      ? await openai.chat.completions.stream({ ...ask, stream_options: { include_usage: true } }).finalChatCompletion()
      : await openai.chat.completions.create(ask);
    expect(choices[0]).toMatchObject({
      finish_reason: "tool_calls",
      message: { content: lookUp.text, tool_calls: [{ id: "c1", function: { arguments: '{"id":"A-1"}' } }] },
    });
    expect(usage).toMatchObject({ prompt_tokens: 100, completion_tokens: 20 });
  });

  test("Responses keeps the history behind previous_response_id", async () => {
    reply = lookUp;
    const first = streamed
      ? await openai.responses.stream({ model: "m", input: "Hi" }).finalResponse()
      : await openai.responses.create({ model: "m", input: "Hi" });
    expect(first.output).toMatchObject([{ content: [{ text: lookUp.text }] }, { call_id: "c1", name: "find" }]);

    const input = [{ type: "function_call_output" as const, call_id: "c1", output: "found" }];
    await openai.responses.create({ model: "m", previous_response_id: first.id, input });
    expect(model.requests.at(-1)?.messages[0]).toEqual({ role: "user", text: "Hi" });
    expect(model.requests.at(-1)?.toolResults).toEqual([{ id: "c1", name: "find", content: "found" }]);
  });

  test("Anthropic counts cached tokens apart", async () => {
    reply = lookUp;
    const { messages } = new Anthropic({ baseURL: model.url, apiKey: "none" });
    const request = { ...ask, max_tokens: 100 };
    expect(await (streamed ? messages.stream(request).finalMessage() : messages.create(request))).toMatchObject({
      content: [{ text: lookUp.text }, { id: "c1", input: { id: "A-1" } }],
      stop_reason: "tool_use",
      usage: { input_tokens: 60, cache_read_input_tokens: 30, cache_creation_input_tokens: 10, output_tokens: 20 },
    });
  });

  test("Gemini counts thoughts apart", async () => {
    reply = lookUp;
    const { models } = new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl: model.url } });
    const request = { model: "gemini-x", contents: "Hi" };
    let last;
    if (streamed) for await (const chunk of await models.generateContentStream(request)) last = chunk;
    else last = await models.generateContent(request);
    expect(last?.functionCalls).toEqual([{ id: "c1", name: "find", args: { id: "A-1" } }]);
    expect(last?.usageMetadata).toMatchObject({ candidatesTokenCount: 15, thoughtsTokenCount: 5 });
    expect(model.requests.at(-1)).toMatchObject({ format: "gemini", model: "gemini-x", stream: streamed });
  });
});

test("an error keeps its status and headers", async () => {
  reply = { error: { status: 429, headers: { "retry-after": "3" } } };
  const error = await openai.chat.completions.create(ask).catch((thrown) => thrown);
  expect([error.status, error.headers.get("retry-after")]).toEqual([429, "3"]);
});

test("a broken stream delivers its first events and then fails", async () => {
  reply = { text: "0123456789abcdefghij", breakAfter: 2, chunkDelayMs: 5 };
  let text = "";
  const read = async () => {
    const stream = await openai.chat.completions.create({ ...ask, stream: true });
    for await (const chunk of stream) text += chunk.choices[0]?.delta.content;
  };
  await expect(read()).rejects.toThrow();
  expect(text).toBe("01234567");
});
