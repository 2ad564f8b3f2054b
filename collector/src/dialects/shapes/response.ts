import type { ModelFact } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { finishOf } from "./finish.ts";
import { readMessage } from "./messages.ts";
import type { Turn } from "./parts.ts";
import { joinTurns, setReply } from "./replies.ts";
import { fillSettings } from "./request.ts";
import { filledUsage, readUsage } from "./usage.ts";
import { at, decoded, isBrokenJson, objectOf, textOf } from "./values.ts";

const isItem = (item: Json | undefined) => isObject(item) && (item.type ?? item.role) !== undefined;
const joinItems = (items: Json[]) =>
  items.every(isItem) ? joinTurns(items.map((item) => readMessage(item))) : undefined;

function replyIn(body: JsonObject): Turn | undefined {
  const choice = at(body.choices ?? body.candidates, 0);
  if (isObject(choice)) return readMessage({ role: "assistant", ...choice });
  if (Array.isArray(body.output)) return joinItems(body.output);
  const message = at(body.output, "message") ?? body.message;
  if (isObject(message)) return readMessage(message);
  const isMessage = body.role !== undefined || body.type === "ai" || at(body.content, "parts") !== undefined;
  if (isMessage) return readMessage({ ...body, role: "assistant" });
  return body.type === "function_call" ? readMessage(body) : undefined;
}

/** LangChain's `LLMResult`. When parsing the reply failed, only the provider's own body holds it. */
function fillGeneration(model: ModelFact, body: JsonObject, generation: JsonObject): void {
  const message = objectOf(at(generation.message, "kwargs") ?? generation.message);
  const metadata = objectOf(message?.response_metadata);
  const raw = objectOf(metadata?.body);
  if (raw) fillBody(model, raw);
  for (const source of [generation.generation_info, generation.generationInfo, metadata]) {
    const reason =
      at(source, "finish_reason") ?? at(source, "stop_reason") ?? at(source, "incomplete_details", "reason");
    model.finish ??= finishOf(reason);
  }
  const totals = body.llm_output ?? body.llmOutput;
  const usage = message?.usage_metadata ?? at(totals, "token_usage") ?? at(totals, "tokenUsage") ?? at(totals, "usage");
  model.usage = filledUsage(model.usage, readUsage(usage));
  model.model = textOf(metadata?.model_name) ?? model.model;
  setReply(model, readMessage({ ...(message ?? { content: generation.text }), role: "assistant" }));
}

function fillBody(model: ModelFact, body: JsonObject): void {
  if (body.object === "response") fillSettings(model, body);
  const isBlocked = at(body.promptFeedback ?? body.prompt_feedback, "blockReason") !== undefined;
  const reason = at(body.incomplete_details, "reason") ?? body.stop_reason ?? body.stopReason ?? body.finish_reason;
  model.finish = isBlocked ? "refusal" : (finishOf(reason) ?? model.finish);
  model.usage = filledUsage(model.usage, readUsage(body.usage ?? body.usageMetadata ?? body.usage_metadata));
  model.model ??= textOf(body.model ?? body.modelVersion);
  if (!model.embedding) setReply(model, replyIn(body));
}

/** Fills what the model call still lacks from a response's body, in any provider's spelling. */
export function fillResponse(model: ModelFact, json: Json | undefined): void {
  const body = decoded(json);
  if (Array.isArray(body) && !model.embedding) setReply(model, joinItems(body));
  if (!isObject(body)) return;
  const generation = objectOf(at(body.generations, 0, 0) ?? at(body.generations, 0));
  if (generation) fillGeneration(model, body, generation);
  else fillBody(model, body);
}

/** As `fillResponse`, for an attribute that holds either a body or just the reply's text. */
export function fillResponseOrText(model: ModelFact, value: Json | undefined): void {
  fillResponse(model, value);
  const text = textOf(value);
  // JSON that cannot be read may be a body that was cut, and must not pass for the reply.
  if (text !== undefined && text !== "{}" && !isBrokenJson(text) && !model.embedding) {
    setReply(model, readMessage({ role: "assistant", content: text }));
  }
}
