import type { Privacy } from "../privacy/privacy.ts";
import { resultAsSent } from "../tools/result.ts";
import type { Message, ToolCall, ToolDefinition, ToolResult } from "../wire/types.ts";

// The JSON attributes of the GenAI conventions.

export const textParts = (content: string | undefined): object[] => (content ? [{ type: "text", content }] : []);

export const callParts = (calls: ToolCall[], privacy: Privacy): object[] =>
  calls.map(({ id, name, arguments: text }) => ({
    type: "tool_call",
    id,
    name: privacy.text(name),
    arguments: privacy.value(text),
  }));

const resultParts = (results: ToolResult[], privacy: Privacy): object[] =>
  results.map(({ id, name, content, isError }) => {
    const { text, hidesError } = resultAsSent(content, privacy);
    const is_error = isError || hidesError || undefined;
    return { type: "tool_call_response", id, name: name && privacy.text(name), response: text, is_error };
  });

export const resultMessages = (results: ToolResult[], privacy: Privacy): string | undefined =>
  results.length ? JSON.stringify([{ role: "tool", parts: resultParts(results, privacy) }]) : undefined;

export const historyMessages = (messages: Message[], privacy: Privacy): string =>
  JSON.stringify(
    messages.map(({ role, text, calls, results, media }) => ({
      role,
      parts: [
        ...resultParts(results, privacy),
        ...textParts(privacy.prose(text)),
        ...media.map(() => ({ type: "blob" })),
        ...callParts(calls, privacy),
      ],
    })),
  );

export function toolDefinitions(tools: ToolDefinition[], privacy: Privacy): string | undefined {
  const definitions = tools.map(({ type, name, description, schema }) => {
    const fields = JSON.stringify({ type, name: privacy.text(name), description: privacy.description(description) });
    return schema ? `${fields.slice(0, -1)},"parameters":${privacy.schema(schema)}}` : fields;
  });
  return definitions.length ? `[${definitions.join(",")}]` : undefined;
}
