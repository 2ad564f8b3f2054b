import type { Message, Proposal, ToolResult } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { type Finish, finishOf } from "./finish.ts";
import { readResult } from "./results.ts";
import { at, decoded, idOf, listOf, objectOf, textOf } from "./values.ts";

// One reader for the messages of the GenAI conventions, OpenAI (chat and Responses), Anthropic, Gemini, Bedrock,
// the AI SDK and LangChain: instrumentations mix them freely.

/** A message, and how it ended where it says so. */
export interface Turn extends Message {
  proposals?: Proposal[];
  results?: ToolResult[];
  finish?: Finish;
}

const ROLES = new Map<string, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["model", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);

/** Also reads a class name, such as `AIMessageChunk`. */
const roleOf = (name: Json | undefined) =>
  typeof name === "string"
    ? (ROLES.get(name) ?? ROLES.get(name.toLowerCase().replace(/message(chunk)?$/, "")))
    : undefined;

const CALLS = new Set(["tool_call", "tool-call", "tool_use", "function_call", "function", "custom_tool_call"]);
const RESULTS = new Set([
  "tool_call_response",
  "tool_call_result",
  "tool-result",
  "tool_result",
  "function_call_output",
  "function_call_result",
  "function_result",
  "custom_tool_call_output",
]);
const TEXTS = new Set(["text", "input_text", "output_text"]);
const MEDIA = /image|file|audio|video|document|blob|uri|binary|media|inline_?data/i;

export const emptyTurn = (role: Message["role"]): Turn => ({
  role,
  text: undefined,
  proposals: undefined,
  results: undefined,
  hasMedia: undefined,
  finish: undefined,
});

function addText(turn: Turn, text: Json | undefined): void {
  if (typeof text === "string" && text !== "") turn.text = turn.text === undefined ? text : `${turn.text}\n${text}`;
}

function addResult(turn: Turn, part: JsonObject): void {
  turn.results ??= [];
  turn.results.push(readResult(part));
}

function addProposal(turn: Turn, call: JsonObject): void {
  const inner = objectOf(call.function ?? call.custom) ?? call;
  const name = textOf(inner.name ?? inner.toolName ?? inner.tool_name);
  // What the provider ran itself is no call of the app's.
  if (name === undefined || call.providerExecuted === true || call.builtin === true) return;
  const id = idOf(call.call_id ?? call.callId ?? call.toolCallId ?? call.toolUseId ?? call.tool_call_id ?? call.id);
  if (id?.startsWith("srvtoolu_")) return;
  // A custom tool takes free text, which is not meant to be JSON.
  const isFreeText = call.type === "custom" || call.type === "custom_tool_call";
  const sent = inner.arguments ?? inner.args ?? inner.input;
  turn.proposals ??= [];
  turn.proposals.push({ id, name, arguments: isFreeText ? { input: sent } : (sent ?? undefined) });
}

/** Gemini and Bedrock name a part by its key, not by a type. */
function addUntypedPart(turn: Turn, part: JsonObject): void {
  const call = part.functionCall ?? part.function_call ?? part.toolUse;
  const result = part.functionResponse ?? part.function_response ?? part.toolResult;
  if (isObject(call)) addProposal(turn, call);
  else if (isObject(result)) addResult(turn, result);
  else if (typeof (part.text ?? part.content) === "string")
    addText(turn, part.thought ? "" : (part.text ?? part.content));
  else if (Object.keys(part).some((key) => part[key] && MEDIA.test(key))) turn.hasMedia = true;
}

function addPart(turn: Turn, part: Json): void {
  if (!isObject(part)) addText(turn, part);
  else if (typeof part.type !== "string") addUntypedPart(turn, part);
  else if (TEXTS.has(part.type)) addText(turn, part.content ?? part.text);
  else if (CALLS.has(part.type)) addProposal(turn, part);
  else if (RESULTS.has(part.type)) addResult(turn, part);
  else if (part.type === "refusal") addRefusal(turn, part.refusal ?? part.content ?? part.text);
  else if (MEDIA.test(part.type)) turn.hasMedia = true;
}

function addRefusal(turn: Turn, text: Json | undefined): void {
  turn.finish = "refusal";
  addText(turn, text);
}

/** Some instrumentations send a list of content blocks as JSON text. */
const BLOCKS_AS_TEXT = /^\[\s*\{[^{}]{0,200}?"type":\s*"(?:text|tool_use|tool_result|tool-call|tool-result|image_url)"/;

function addContent(turn: Turn, content: Json | undefined): void {
  const parts = typeof content === "string" && BLOCKS_AS_TEXT.test(content) ? decoded(content) : content;
  if (Array.isArray(parts)) for (const part of parts) addPart(turn, part);
  else if (isObject(parts) && parts.type === undefined) addText(turn, JSON.stringify(parts));
  else if (parts !== undefined) addPart(turn, parts);
}

/** The calls beside a message's content. LangChain keeps the provider's own text, and repeats calls in the content. */
function addListedCalls(turn: Turn, message: JsonObject): void {
  const raw = listOf(at(message.additional_kwargs, "tool_calls"));
  const parsed = [...listOf(message.tool_calls ?? message.toolCalls), ...listOf(message.invalid_tool_calls)];
  const legacy = message.function_call ?? at(message.additional_kwargs, "function_call");
  const calls = raw.length > 0 && raw.length >= parsed.length ? raw : parsed.length > 0 ? parsed : [legacy];
  if (!calls.some(isObject)) return;
  turn.proposals = undefined;
  for (const call of calls) if (isObject(call)) addProposal(turn, call);
}

const holdsResults = (content: Json | undefined) =>
  listOf(content).some((part) => isObject(part) && RESULTS.has(textOf(part.type) ?? ""));

export function readMessage(json: Json): Turn {
  const outer = objectOf(json);
  if (!outer) {
    const [role, text] = Array.isArray(json) ? json : ["user", json];
    const turn = emptyTurn(roleOf(role) ?? "user");
    addContent(turn, text);
    return turn;
  }
  const message = objectOf(outer.kwargs ?? outer.message ?? (roleOf(outer.type) && outer.data)) ?? outer;
  const type = textOf(message.type) ?? "";
  const named = roleOf(message.role) ?? roleOf(outer.type) ?? roleOf(type) ?? roleOf(listOf(outer.id).at(-1));
  const turn = emptyTurn(named ?? (RESULTS.has(type) ? "tool" : type || outer.message ? "assistant" : "user"));
  turn.finish = finishOf(outer.finish_reason ?? outer.finishReason ?? message.finish_reason ?? message.stop_reason);
  if (message.parts !== undefined) {
    for (const part of listOf(message.parts)) addPart(turn, part);
  } else if (turn.role === "tool" && !holdsResults(message.content)) {
    addResult(turn, message);
  } else if (named === undefined && type !== "" && type !== "message") {
    addPart(turn, message);
  } else {
    addContent(turn, message.content ?? message.text);
    if (turn.role === "assistant") addListedCalls(turn, message);
    const refusal = textOf(message.refusal ?? at(message.additional_kwargs, "refusal"));
    if (refusal) addRefusal(turn, refusal);
  }
  // Anthropic and Gemini send results in the user's name.
  if (turn.results && turn.role === "user" && turn.text === undefined) turn.role = "tool";
  return turn;
}

/** The text of a list of parts, such as system instructions. */
export function readText(json: Json): string | undefined {
  const turn = emptyTurn("system");
  for (const part of Array.isArray(json) ? json : [json]) {
    if (isObject(part) && (part.parts ?? part.role) !== undefined) addText(turn, readMessage(part).text);
    else addPart(turn, part);
  }
  return turn.text;
}
