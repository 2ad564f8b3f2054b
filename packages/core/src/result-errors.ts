import { isObject, type Json, type JsonObject, parseJson } from "./json.ts";

export const ERROR_RULES = ["isError", "status", "error", "success", "text"] as const;
export type ErrorRule = (typeof ERROR_RULES)[number];

/** Nothing, blank text, or a list or object with no members. */
export function isEmpty(value: Json | undefined): boolean {
  if (typeof value === "string") return value.trim() === "";
  if (typeof value === "object" && value !== null) return Object.keys(value).length === 0;
  return value === undefined || value === null;
}

const FIELD_RULES: [ErrorRule, (result: JsonObject) => boolean][] = [
  ["isError", (result) => result.isError === true || result.is_error === true],
  ["status", ({ status }) => typeof status === "string" && status.toLowerCase() === "error"],
  ["error", ({ error }) => Boolean(error) && !isEmpty(error)],
  ["success", (result) => result.ok === false || result.success === false],
];

const FIRST_WORD_IS_ERROR = /^\s*"?\s*error(?![\p{L}\p{N}_]|[-.]\p{L})/iu;

// Every field rule needs one of these words, so most results are never parsed.
const MAY_SAY_ERROR = /error|false/i;

/** Whether a tool's result says, at its top level, that the call failed. */
export function saysError(content: Json, off: readonly ErrorRule[] = []): boolean {
  if (typeof content === "string" && FIRST_WORD_IS_ERROR.test(content)) return !off.includes("text");
  const mayBeObject = typeof content === "string" && /^\s*\{/.test(content) && MAY_SAY_ERROR.test(content);
  const result = mayBeObject ? parseJson(content) : content;
  return isObject(result) && FIELD_RULES.some(([rule, applies]) => !off.includes(rule) && applies(result));
}

const BAD_ARGUMENTS =
  /InvalidToolInput|InvalidToolArguments|ToolInputParsing|Invalid (?:input|arguments) for tool|Error invoking tool \S{1,130} with kwargs|tool input did not match|input validation (?:failed|error)|received invalid arguments|parsing tool arguments|Invalid JSON input for tool|Arguments validation failed|mandatory input parameters are not present|\d validation errors?:\s(?:\[|```json)/i;

/** Whether a framework says, in its own fixed words, that it turned a call's arguments down. */
export const saysBadArguments = (text: string): boolean => BAD_ARGUMENTS.test(text.slice(0, 600));
