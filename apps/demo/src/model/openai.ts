import type { Json, JsonObject } from "@toolglass/core/json";
import { objectOf, schemaOf, stringOf } from "@toolglass/core/json-readers";
import type { Prompt, ScriptedMessage } from "./script.ts";

// What OpenAI's two formats share.

export const roleOf = (role: Json | undefined): ScriptedMessage["role"] =>
  role === "assistant" || role === "user" || role === "tool" ? role : "system";

export function toolChoiceOf(choice: Json | undefined): Prompt["toolChoice"] {
  if (choice === "none" || choice === "required") return choice;
  const name = stringOf(objectOf(objectOf(choice).function ?? choice).name);
  return name ? { name } : "auto";
}

export function outputOf(format: JsonObject): Prompt["output"] {
  if (format.type === "json_object") return {};
  if (format.type !== "json_schema") return undefined;
  const { name, schema, strict } = objectOf(format.json_schema ?? format);
  return { name: stringOf(name), schema: schemaOf(schema), strict: strict === true };
}

export const errorBody = (status: number, message: string) => ({
  error: {
    message,
    type: status >= 500 ? "server_error" : status === 429 ? "requests" : "invalid_request_error",
    param: null,
    code: status === 429 ? "rate_limit_exceeded" : null,
  },
});

export const nowInSeconds = () => Math.floor(Date.now() / 1000);
