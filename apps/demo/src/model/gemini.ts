import { isObject, type JsonObject } from "@toolglass/core/json";
import { objectOf, objectsOf, schemaOf, stringOf } from "@toolglass/core/json-readers";
import { type Answer, argumentsOf, type Format, piecesOf, systemMessage, textOf, toolOf, turnOf } from "./format.ts";
import type { Prompt } from "./script.ts";

const PATH = /\/models\/([^:]+):(generateContent|streamGenerateContent)$/;

const STATUSES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
};

function readContent({ role, parts }: JsonObject) {
  const partsOf = (kind: string) =>
    objectsOf(parts)
      .map((part) => part[kind])
      .filter(isObject);
  const named = ({ id, name }: JsonObject) => ({ id: stringOf(id), name: String(name) });
  return turnOf({
    role: role === "model" ? "assistant" : "user",
    text: textOf(parts),
    toolCalls: partsOf("functionCall").map((call) => ({ ...named(call), arguments: JSON.stringify(call.args ?? {}) })),
    toolResults: partsOf("functionResponse").map((part) => ({
      ...named(part),
      content: JSON.stringify(part.response),
    })),
  });
}

function toolChoiceOf({ mode, allowedFunctionNames: names }: JsonObject): Prompt["toolChoice"] {
  if (mode !== "ANY") return mode === "NONE" ? "none" : "auto";
  return Array.isArray(names) && names.length === 1 ? { name: String(names[0]) } : "required";
}

function outputOf(config: JsonObject): Prompt["output"] {
  const format = objectOf(objectOf(objectsOf(config.responseFormat)[0] ?? config.responseFormat).text);
  if (!/json/i.test(String(config.responseMimeType ?? format.mimeType))) return undefined;
  const schema = schemaOf(config.responseJsonSchema ?? config.responseSchema ?? format.schema);
  return schema ? { schema, strict: true } : {};
}

function chunkOf(answer: Answer, parts: object[], last: boolean) {
  const { usage } = answer;
  const finishReason = answer.refusal !== undefined ? "SAFETY" : answer.cutOff ? "MAX_TOKENS" : "STOP";
  const candidate = {
    index: 0,
    ...(parts.length > 0 && { content: { role: "model", parts } }),
    ...(last && { finishReason, finishMessage: answer.refusal }),
  };
  const totals = {
    candidatesTokenCount: usage.output - usage.reasoning,
    thoughtsTokenCount: usage.reasoning || undefined,
    cachedContentTokenCount: usage.cacheRead || undefined,
    totalTokenCount: usage.input + usage.output,
  };
  return {
    candidates: [candidate],
    usageMetadata: { promptTokenCount: usage.input, ...(last ? totals : { totalTokenCount: usage.input }) },
    modelVersion: answer.model,
    responseId: answer.id,
  };
}

const callParts = ({ calls }: Answer) =>
  calls.map((call) => ({ functionCall: { id: call.givenId, name: call.name, args: argumentsOf(call.arguments) } }));

export const gemini: Format = {
  name: "gemini",
  path: PATH,
  idPrefix: "gemini-",
  error: (code, message) => ({ error: { code, message, status: STATUSES[code] ?? "INTERNAL" } }),

  read(body, path) {
    const [, model = "", method] = PATH.exec(path) ?? [];
    return {
      model,
      stream: method === "streamGenerateContent",
      messages: [
        ...systemMessage(objectOf(body.systemInstruction).parts),
        ...objectsOf(body.contents).flatMap(readContent),
      ],
      tools: objectsOf(body.tools)
        .flatMap((group) => objectsOf(group.functionDeclarations))
        .map((tool) => toolOf(tool, tool.parametersJsonSchema ?? tool.parameters)),
      toolChoice: toolChoiceOf(objectOf(objectOf(body.toolConfig).functionCallingConfig)),
      output: outputOf(objectOf(body.generationConfig)),
    };
  },

  body: (answer) =>
    chunkOf(answer, [...(answer.text === undefined ? [] : [{ text: answer.text }]), ...callParts(answer)], true),

  events(answer) {
    const parts = [...piecesOf(answer.text).map((text) => ({ text })), ...callParts(answer)];
    const chunks = parts.length ? parts.map((part) => [part]) : [[]];
    return chunks.map((chunk, index) => ({ data: chunkOf(answer, chunk, index === chunks.length - 1) }));
  },
};
