import { CUT_MARK } from "@toolglass/core/marks";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Attributes } from "../../otlp/attributes.ts";
import { newModel } from "../blank.ts";
import { argumentsIn } from "./executions.ts";
import { finishOf } from "./finish.ts";
import { fillIndexedInput, indexedTools } from "./indexed.ts";
import { readMessage } from "./messages.ts";
import { replyOf } from "./replies.ts";
import { readFormat, readToolChoice } from "./request.ts";
import { resultOf } from "./results.ts";
import { readTools } from "./tools.ts";
import { newUsage, reconciled } from "./usage.ts";
import { markIfCut } from "./values.ts";

test.each<[any, string | undefined]>([
  [["tool-calls"], "tool_calls"],
  ['["length"]', "length"],
  ["FinishReason.MAX_TOKENS", "length"],
  ["('content_filter',)", "refusal"],
  ["", undefined],
  ["constructor", undefined],
])("finish reason %j", (sent, finish) => {
  expect(finishOf(sent)).toBe(finish);
});

test.each<[any, unknown, boolean?]>([
  ['"Error: closed"', "Error: closed"],
  ['{"content":[{"type":"text","text":"closed"}],"isError":true}', "closed", true],
  [{ type: "error-json", value: { code: 1 } }, { code: 1 }, true],
  [{ lc: 1, kwargs: { tool_call_id: "a", status: "error", content: "closed" } }, "closed", true],
  [[{ type: "text", text: "a" }, { text: "b" }], "a\nb"],
])("result %j loses its envelope", (sent, content, isError) => {
  expect(resultOf(sent)).toMatchObject({ content, isError });
});

test.each<any>([
  { type: "text", text: "A note", ok: false },
  { content: [{ type: "text", text: "A page" }], error: "partial" },
  { text: "Error rates fell" },
  { result: "Error" },
])("result %j is the tool's own value", (sent) => {
  expect(resultOf(sent)).toMatchObject({ content: sent, isError: undefined });
});

test("what the provider ran, and what the model thought, are neither calls nor text", () => {
  const content = [
    { type: "server_tool_use", id: "srvtoolu_1", name: "web_search" },
    { type: "tool_call", id: "srvtoolu_2", name: "web_search" },
    { type: "tool-call", toolName: "code_interpreter", providerExecuted: true },
    { type: "tool_call", name: "web_search", builtin: true },
    { type: "reasoning", content: "Hm." },
  ];
  expect(readMessage({ role: "assistant", content })).toMatchObject({ proposals: undefined, text: undefined });
});

test("a refusal, an image and Bedrock's blocks", () => {
  expect(readMessage({ role: "assistant", refusal: "No.", finish_reason: "stop" }).finish).toBe("refusal");
  expect(readMessage({ role: "user", content: [{ type: "image_url" }] }).hasMedia).toBe(true);
  const toolResult = { toolUseId: "a", status: "error", content: [{ text: "closed" }] };
  expect(readMessage({ role: "user", content: [{ toolResult }] })).toMatchObject({
    role: "tool",
    results: [{ id: "a", content: "closed", isError: true }],
  });
});

test("several output messages are pieces of one reply, unless they are choices", () => {
  const turns = ["a", "b"].map((name) => readMessage({ role: "assistant", parts: [{ type: "tool_call", name }] }));
  expect(replyOf(turns)?.proposals).toHaveLength(2);
  expect(replyOf(turns, 2)?.proposals).toHaveLength(1);
});

test.each<[any, boolean]>([
  [[{ name: "a" }, { type: "web_search" }, { googleSearch: {} }], true],
  [[{ name: "a" }, { type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" }], false],
  [[{ name: "a", defer_loading: true }], false],
  [[{ name: "a" }, { type: "mcp", server_label: "docs" }], false],
  [['{"name":"a"}', '{"name":"b","inputSch'], false],
  [[{ name: "a" }, "[truncated]"], false],
  [{ name: "a" }, false],
])("tools %j are complete: %s", (sent, complete) => {
  expect(readTools(sent).complete).toBe(complete);
  expect(readTools(sent).definitions.has("a")).toBe(true);
});

test("a hole in the indexes makes a list of tools incomplete", () => {
  const at = (...indexes: number[]) =>
    indexedTools(Attributes.of(Object.fromEntries(indexes.map((index) => [`f.${index}.name`, `t${index}`]))), "f.");
  expect([at(1, 0), at(0, 2), at(1)].map((tools) => tools?.complete)).toEqual([true, false, false]);
});

test("a flattened list reads as it would whole, whichever was read before it", () => {
  const word = fc.constantFrom("a", "b");
  const item = fc.record(
    { role: fc.constantFrom("user", "assistant"), content: word, name: word },
    { requiredKeys: ["name"] },
  );
  fc.assert(
    fc.property(fc.array(fc.array(item, { minLength: 1, maxLength: 3 })), (lists) => {
      for (const list of lists) {
        const pairs = list.flatMap((one, at) => Object.entries(one).map(([key, value]) => [`f.${at}.${key}`, value]));
        const [attributes, model] = [Attributes.of(Object.fromEntries(pairs)), newModel(undefined)];
        fillIndexedInput(model, attributes, "f.");
        expect(model.input).toEqual(list.map((one) => readMessage(one)));
        expect(indexedTools(attributes, "f.")).toEqual(readTools(list));
      }
    }),
  );
});

test("Gemini's schemas become JSON Schema", () => {
  const parameters = { type: "OBJECT", enum: null, properties: { type: { type: "STRING", nullable: true } } };
  expect(readTools([{ functionDeclarations: [{ name: "a", parameters }] }]).definitions.get("a")?.schema).toEqual({
    type: "object",
    properties: { type: { type: ["string", "null"] } },
  });
});

test.each<[any, unknown]>([
  ["auto", undefined],
  [{ type: "none" }, undefined],
  [{ type: "any" }, "required"],
  ['{"type":"tool","toolName":"a"}', { name: "a" }],
  [{ tool: { name: "a" } }, { name: "a" }],
])("tool choice %j", (sent, choice) => {
  expect(readToolChoice(sent)).toEqual(choice);
});

test.each<[any, unknown]>([
  [{ type: "text" }, undefined],
  [{ type: "json_object" }, { actualMode: "json" }],
  ["<class 'app.models.Shelving'>", { name: "Shelving" }],
  [
    { type: "json_schema", name: "a", schema: {}, strict: true },
    { name: "a", schema: {}, actualMode: "strict" },
  ],
])("format %j", (sent, contract) => {
  expect(readFormat(sent)).toEqual(contract);
});

test.each<[any, unknown]>([
  ['{"args":[{"a":1}],"kwargs":{}}', { a: 1 }],
  ['{"args":["x"],"kwargs":{}}', undefined],
  ['{"input":"{\'a\': 1}"}', undefined],
  ['{"args":"-l"}', { args: "-l" }],
])("a function's input %s", (sent, args) => {
  expect(argumentsIn(sent)).toEqual(args);
});

test("a total shows what a sender left out", () => {
  expect(reconciled(newUsage(500, 10, 100), 610, undefined)).toMatchObject({ input: 600, output: 10 });
  expect(reconciled(newUsage(500, 10, 100), 550, 40)).toMatchObject({ input: 500, output: 50 });
  expect(reconciled(newUsage(500, 10, 100), 510, 5)).toMatchObject({ input: 500, output: 10 });
});

test("broken JSON counts as cut only at a round length", () => {
  const ofLength = (length: number) => '{"a":"'.padEnd(length, "x");
  expect(markIfCut(ofLength(1024))).toBe(ofLength(1024) + CUT_MARK);
  expect(markIfCut(ofLength(1030))).toBe(ofLength(1030));
});
