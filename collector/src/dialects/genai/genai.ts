import type { Fact, ModelFact, ToolFact } from "@toolglass/core/facts";
import type { Span } from "../../otlp/span.ts";
import { newModel, newTool, newUsage, OTHER } from "../blank.ts";
import { finishOf } from "../shapes/finish.ts";
import { readMessage, readText } from "../shapes/messages.ts";
import { replyOf, setReply } from "../shapes/replies.ts";
import { resultOf } from "../shapes/results.ts";
import { readTools, UNREADABLE_TOOLS } from "../shapes/tools.ts";

const MODEL_OPERATIONS = new Set(["chat", "generate_content", "text_completion", "embeddings"]);

function modelOf({ attributes }: Span): ModelFact {
  const model = newModel(
    attributes.text("gen_ai.provider.name") ?? attributes.text("gen_ai.system"),
    attributes.text("gen_ai.response.model") ?? attributes.text("gen_ai.request.model"),
  );
  model.usage = newUsage(
    attributes.number("gen_ai.usage.input_tokens"),
    attributes.number("gen_ai.usage.output_tokens"),
    attributes.number("gen_ai.usage.cache_read.input_tokens"),
    attributes.number("gen_ai.usage.cache_write.input_tokens"),
  );
  model.finish = finishOf(attributes.value("gen_ai.response.finish_reasons"));
  if (attributes.has("gen_ai.tool.definitions")) {
    model.tools = attributes.read("gen_ai.tool.definitions", readTools) ?? UNREADABLE_TOOLS;
  }
  model.system = attributes.read("gen_ai.system_instructions", readText);
  model.input = attributes.list("gen_ai.input.messages", readMessage);
  setReply(model, replyOf(attributes.list("gen_ai.output.messages", readMessage)));
  if (attributes.text("gen_ai.output.type") === "json") model.output = {};
  return model;
}

function toolOf({ attributes, name }: Span): ToolFact {
  const tool = newTool(attributes.text("gen_ai.tool.name") ?? name, attributes.text("gen_ai.tool.call.id"));
  tool.arguments = attributes.value("gen_ai.tool.call.arguments");
  tool.result = resultOf(attributes.value("gen_ai.tool.call.result"));
  return tool;
}

export function readGenAi(span: Span): Fact {
  const operation = span.attributes.text("gen_ai.operation.name") ?? "";
  if (operation === "execute_tool") return toolOf(span);
  return MODEL_OPERATIONS.has(operation) ? modelOf(span) : OTHER;
}
